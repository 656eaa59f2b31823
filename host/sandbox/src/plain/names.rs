//! What a plain component's actions are called.

use std::collections::HashMap;

use tollgate_policy::Digest;

use super::values::identifier;

/// The longest name that every MCP client accepts, which `tool_action` must fit.
const MOST_BYTES: usize = 64;
const DIGEST_DIGITS: usize = 8;

/// For each export, `function` or `interface#function`, the first name that fits and that no other
/// export could have: the function's; the interface's and the function's; or the start of that
/// and a digest of the export.
pub(super) fn of_actions(tool: &str, exports: &[&str]) -> Vec<String> {
    let room = MOST_BYTES.saturating_sub(tool.len() + 1);
    let choices: Vec<[String; 2]> = exports.iter().map(|it| short_and_long(it)).collect();
    let mut wanted = HashMap::<String, usize>::new();
    for [short, long] in &choices {
        for name in [Some(short), (long != short).then_some(long)]
            .iter()
            .flatten()
        {
            *wanted.entry(name.to_lowercase()).or_default() += 1;
        }
    }
    let is_free = |name: &&String| name.len() <= room && wanted[&name.to_lowercase()] == 1;
    let chosen = |(export, choices): (&&str, &[String; 2])| {
        // A function at the top has no longer name, so those in interfaces make way for it.
        let top = (!export.contains('#') && choices[0].len() <= room).then_some(&choices[0]);
        let free = top.or_else(|| choices.iter().find(is_free));
        free.cloned().unwrap_or_else(|| {
            let long = &choices[1];
            let start = &long[..long.floor_char_boundary(room.saturating_sub(DIGEST_DIGITS + 1))];
            format!("{start}_{}", &Digest::of(export).hex()[..DIGEST_DIGITS])
        })
    };
    exports.iter().zip(&choices).map(chosen).collect()
}

fn short_and_long(export: &str) -> [String; 2] {
    let Some((interface, function)) = export.split_once('#') else {
        return [identifier(export), identifier(export)];
    };
    let unversioned = interface.split('@').next().unwrap_or_default();
    let interface = unversioned.rsplit(['/', ':']).next().unwrap_or_default();
    let long = format!("{interface}-{function}");
    [identifier(function), identifier(&long)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interface_is_named_only_where_its_function_alone_would_be_ambiguous() {
        let exports = ["read-file", "a:b/text#count", "a:b/text#get-URL", "get-url"];
        let expected = ["read_file", "count", "text_get_URL", "get_url"];
        assert_eq!(of_actions("probe", &exports), expected);
    }

    #[test]
    fn two_versions_of_an_interface_and_a_very_long_name_still_get_names() {
        let long = "very-".repeat(20) + "long";
        let names = of_actions("probe", &["a:b/c@1.0.0#f", "a:b/c@2.0.0#f", &long]);
        assert!(names[0].starts_with("c_f_") && names[0] != names[1]);
        assert_eq!(format!("probe_{}", names[2]).len(), MOST_BYTES);
    }
}
