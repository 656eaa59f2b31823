//! Arguments that name state files. Older clients send them; the store has taken their place.

use schemars::JsonSchema;
use serde::Deserialize;

/// The state files of an import.
#[derive(Default, Deserialize, JsonSchema)]
pub struct ImportFiles {
    /// Not used: the books are in the plugin's store.
    journal_path: Option<String>,
    /// Not used: see ledgerr_tax.export_workbook.
    workbook_path: Option<String>,
    #[serde(flatten)]
    ontology: OntologyFile,
}

impl ImportFiles {
    /// Says which of them were not used.
    pub fn notes(&self) -> Vec<String> {
        let journal = note("journal_path", &self.journal_path);
        let workbook = note("workbook_path", &self.workbook_path);
        let notes = journal.into_iter().chain(workbook);
        notes.chain(self.ontology.notes()).collect()
    }
}

/// The state file of the ontology.
#[derive(Default, Deserialize, JsonSchema)]
pub struct OntologyFile {
    /// Not used: the graph is in the plugin's store.
    ontology_path: Option<String>,
}

impl OntologyFile {
    /// Says that it was not used, if it was named.
    pub fn notes(&self) -> Vec<String> {
        Vec::from_iter(note("ontology_path", &self.ontology_path))
    }
}

/// Says that a state file was not used, if it was named.
pub fn note(argument: &str, path: &Option<String>) -> Option<String> {
    let path = path.as_ref()?;
    Some(format!(
        "{argument} ({path}) was neither read nor written: the plugin's store replaces it."
    ))
}
