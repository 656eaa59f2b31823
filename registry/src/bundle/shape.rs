use std::collections::{BTreeMap, BTreeSet};

use tollgate_policy::{Code, Error, Result, wording};
use wasmparser::component_types::ComponentEntityType;
use wasmparser::types::Types;
use wasmparser::{Parser, Payload, ValidPayload, Validator, WasmFeatures};

/// What a component imports and exports: each full name, such as `tollgate:plugin/files@1.0.0`,
/// with the functions in it if it is an interface.
#[derive(Debug, Default)]
pub struct Shape {
    /// What it needs of the host.
    pub imports: BTreeMap<String, BTreeSet<String>>,
    /// What it offers.
    pub exports: BTreeMap<String, BTreeSet<String>>,
}

impl Shape {
    pub(super) fn of(bytes: &[u8]) -> Result<Shape> {
        read(bytes).map_err(|cause| {
            let cause = cause.to_string();
            let cause = wording::clipped(&cause, 500);
            let message = format!("the component is malformed: {cause}. Build it again.");
            Error::new(Code::BadBundle, message)
        })
    }

    /// Whether it exports `tollgate:plugin/tools`, in any version.
    pub fn is_plugin(&self) -> bool {
        let mut exports = self.exports.keys();
        exports.any(|name| unversioned(name) == "tollgate:plugin/tools")
    }

    /// The functions that it imports from any version of an interface.
    pub(crate) fn imported(&self, interface: &str) -> BTreeSet<&str> {
        let imports = self.imports.iter();
        let matching = imports.filter(|(name, _)| unversioned(name) == interface);
        let functions = matching.flat_map(|(_, functions)| functions);
        functions.map(String::as_str).collect()
    }
}

fn unversioned(name: &str) -> &str {
    name.split_once('@').map_or(name, |(name, _)| name)
}

/// Function bodies are skipped: they are most of the file, and the compiler checks them.
fn read(bytes: &[u8]) -> wasmparser::Result<Shape> {
    let mut validator = Validator::new_with_features(WasmFeatures::all());
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(bytes) {
        let payload = payload?;
        match (validator.payload(&payload)?, payload) {
            (ValidPayload::Parser(_), _) => depth += 1,
            (ValidPayload::End(types), _) if depth == 0 => {
                let import = |name: &str| {
                    let kind = types.component_item_for_import(name).map(|item| item.ty);
                    (name.to_owned(), functions(&types, kind))
                };
                let export = |name: &str| {
                    let kind = types.component_item_for_export(name).map(|item| item.ty);
                    (name.to_owned(), functions(&types, kind))
                };
                return Ok(Shape {
                    imports: imports.into_iter().map(import).collect(),
                    exports: exports.into_iter().map(export).collect(),
                });
            }
            (ValidPayload::End(_), _) => depth -= 1,
            (_, Payload::ComponentImportSection(section)) if depth == 0 => {
                for import in section {
                    imports.push(import?.name.name);
                }
            }
            (_, Payload::ComponentExportSection(section)) if depth == 0 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok(Shape::default())
}

fn functions(types: &Types, kind: Option<ComponentEntityType>) -> BTreeSet<String> {
    let Some(ComponentEntityType::Instance(interface)) = kind else {
        return BTreeSet::new();
    };
    let members = types[interface].exports.iter();
    let functions = members.filter(|(_, item)| matches!(item.ty, ComponentEntityType::Func(_)));
    functions.map(|(name, _)| name.clone()).collect()
}
