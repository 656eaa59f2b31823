//! What clients rely on in the manifest.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::office::MANIFEST;

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A schema's type, whether or not it is optional, and without its prose.
fn shape(schema: &Value) -> Value {
    let is_null = |value: &&Value| value.is_null() || *value == "null" || value["type"] == "null";
    let present =
        |list: &Value| Vec::from_iter(items(list).filter(|value| !is_null(value)).map(shape));
    match schema {
        Value::Object(_) if present(&schema["anyOf"]).len() == 1 => {
            present(&schema["anyOf"]).remove(0)
        }
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(name, value)| {
                !(*name == "default" || (*name == "description" && value.is_string()))
            });
            Value::Object(
                kept.map(|(name, value)| (name.clone(), shape(value)))
                    .collect(),
            )
        }
        Value::Array(_) if present(schema).len() == 1 => present(schema).remove(0),
        Value::Array(_) => present(schema).into(),
        _ => schema.clone(),
    }
}

#[test]
fn within_a_tool_each_argument_has_one_type_and_a_description() {
    for tool in items(&MANIFEST["tools"]) {
        let mut shapes = BTreeMap::new();
        for action in items(&tool["actions"]) {
            for (name, schema) in action["input"]["properties"].as_object().unwrap() {
                let place = format!("{name} of {}.{}", tool["name"], action["name"]);
                assert!(
                    schema["description"].is_string(),
                    "{place} has no description"
                );
                assert_eq!(
                    *shapes.entry(name).or_insert_with(|| shape(schema)),
                    shape(schema),
                    "{place}"
                );
            }
        }
    }
}

#[test]
fn each_older_name_leads_to_its_action() {
    let expected = "
        proxy_docling_ingest_pdf=ingest_pdf proxy_rustledger_ingest_statement_rows=ingest_rows
        list_accounts get_raw_context classify_ingested query_flags classify_transaction
        reconcile_excel_classification event_history event_replay query_audit_log plugin_info
        hsm_status=status hsm_transition=transition hsm_resume=resume tax_assist=assist
        tax_evidence_chain=evidence_chain tax_ambiguity_review=ambiguity_review
        ontology_query_path=query_path ontology_export_snapshot=export_snapshot
        ontology_upsert_entities=upsert_entities ontology_upsert_edges=upsert_edges
        get_pipeline_status=pipeline_status get_schedule_summary=schedule_summary
        export_cpa_workbook=export_workbook validate_reconciliation=validate
        reconcile_postings=reconcile commit_guarded=commit";
    for pair in expected.split_whitespace() {
        let (old, new) = pair.split_once('=').unwrap_or((pair, pair));
        let alias = if old.starts_with("proxy_") {
            old.to_owned()
        } else {
            format!("l3dg3rr_{old}")
        };
        let mut actions = items(&MANIFEST["tools"]).flat_map(|tool| items(&tool["actions"]));
        let action = actions.find(|action| items(&action["aliases"]).any(|own| *own == alias));
        assert_eq!(
            action.map(|action| action["name"].clone()),
            Some(new.into()),
            "{alias}"
        );
    }
}
