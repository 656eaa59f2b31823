//! Bookkeeping from bank statements: import, classify, reconcile, seal and report.
//!
//! `model` says what the books are made of, and `books` how they are stored. `import` is the one
//! way in for rows. Each other folder is one of the tools below.

mod audit;
mod books;
mod documents;
mod findings;
mod import;
mod model;
mod ontology;
mod paging;
mod reconciliation;
mod replaced;
mod review;
mod span;
mod tax;
mod text;
mod view;
mod workflow;

tollgate_sdk::plugin! {
    /// Keeps the books of a small business from its bank statements.
    plugin "ledger" uses [store, files, artifacts];

    /// Import bank statements, and manage accounts and documents.
    tool ledgerr_documents {
        documents::ingest::ingest_file,
        documents::rows::ingest_pdf,
        documents::rows::ingest_rows,
        documents::ofx::import_ofx,
        documents::withdraw::withdraw_import,
        documents::accounts::list_accounts,
        documents::accounts::set_account,
        workflow::info::pipeline_status,
        documents::inventory::document_inventory,
        documents::raw::get_raw_context,
        documents::raw::export_document,
        documents::renaming::validate_filename,
        documents::renaming::normalize_filename,
        documents::tags::apply_tags,
        documents::tags::remove_tags,
        documents::tags::list_tagged,
        documents::sidecar::sync_fs_metadata,
    }

    /// Find transactions and say what they were for: one by one, in bulk or by rule.
    tool ledgerr_review {
        review::query::query_transactions,
        review::classify::classify_transaction,
        review::classify::reconcile_excel_classification,
        review::classify::split_transaction,
        review::classify::void_transaction,
        review::suggest::suggest_categories,
        review::batch::batch_classify,
        review::similar::apply_mapping_bulk,
        review::rules::set_rule,
        review::rules::remove_rule,
        review::rules::list_rules,
        review::scripted::run_rule,
        review::scripted::classify_ingested,
        review::flags::flag_transaction,
        review::flags::query_flags,
        review::flags::bulk_resolve_flags,
        review::queue::fetch_work_queue,
        review::categories::list_categories,
        review::categories::set_category,
        review::categories::rename_category,
    }

    /// Match transfers, check the books against the bank, and seal them.
    tool ledgerr_reconciliation {
        reconciliation::transfers::match_transfers,
        reconciliation::validate::validate,
        reconciliation::validate::assert_coverage,
        reconciliation::reconcile::reconcile,
        reconciliation::commit::commit,
        reconciliation::entries::list_entries,
    }

    /// See what to do next in the books, and set their currency and fiscal year.
    tool ledgerr_workflow {
        workflow::machine::status,
        workflow::machine::transition,
        workflow::machine::resume,
        workflow::settings::configure,
        workflow::info::plugin_info,
    }

    /// See who changed what in the books, and check them against their history.
    tool ledgerr_audit {
        audit::history::event_history,
        audit::log::query_audit_log,
        audit::replay::event_replay,
    }

    /// Total a year by category, trace its figures, supply exchange rates, and export it for an
    /// accountant.
    tool ledgerr_tax {
        tax::totals::category_totals,
        tax::totals::schedule_summary,
        tax::assist::assist,
        tax::ambiguity::ambiguity_review,
        tax::evidence::evidence_chain,
        tax::rates::set_rates,
        tax::rates::list_rates,
        tax::rates::remove_rates,
        tax::workbook::export_workbook,
        tax::beancount::export_beancount,
    }

    /// Follow the links between accounts, documents, transactions and categories, and add your own.
    tool ledgerr_ontology {
        ontology::query::query_path,
        ontology::query::find_entities,
        ontology::snapshot::export_snapshot,
        ontology::upsert::upsert_entities,
        ontology::upsert::upsert_edges,
        ontology::remove::remove_entity,
        ontology::remove::remove_edge,
    }
}
