//! Bookkeeping from bank statements: import, classify, reconcile, seal and report.
//!
//! `model` says what the books are made of, and `books` how they are stored. `import` is the one
//! way in for rows. Each other folder is one of the tools below.

mod books;
mod documents;
mod import;
mod model;
mod ontology;
mod paging;
mod reconciliation;
mod replaced;
mod review;
mod span;
mod tax;
mod view;

tollgate_sdk::plugin! {
    /// Keeps the books of a small business from its bank statements.
    plugin "ledger" uses [store, files, artifacts];

    /// Import bank statements, and manage accounts and documents.
    tool ledgerr_documents { documents::ingest::ingest_file }

    /// Find transactions and say what they were for.
    tool ledgerr_review {
        review::query::query_transactions,
        review::classify::classify_transaction,
        review::classify::reconcile_excel_classification,
        review::classify::split_transaction,
        review::classify::void_transaction,
    }

    /// Check the books against the bank, and seal them.
    tool ledgerr_reconciliation { reconciliation::commit::commit }

    /// Total a year by category, and export it for an accountant.
    tool ledgerr_tax { tax::workbook::export_workbook }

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
