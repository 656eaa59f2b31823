//! `stated.md` against the reference and the tests.

use crate::harness::in_repository;

/// The first and the last cell of each row of a page's tables, where the last is no heading.
fn rows(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let rows = page
        .lines()
        .filter_map(|line| line.strip_prefix("| ")?.strip_suffix(" |"));
    rows.filter_map(|row| Some((row.split_once(" | ")?.0, row.rsplit_once(" | ")?.1)))
}

fn read(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap_or_else(|cause| panic!("{path}: {cause}"))
}

#[test]
fn each_limit_in_the_reference_names_its_test() {
    let (reference, stated) = (
        read("docs/reference/limits.md"),
        read("tests/limits/stated.md"),
    );
    let limits = Vec::from_iter(
        rows(&reference)
            .map(|it| it.0)
            .filter(|it| it.starts_with('`')),
    );
    assert!(limits.len() >= tollgate_gate::policy::Limits::ALL.len());
    for limit in limits {
        assert!(
            rows(&stated).any(|(named, test)| named == limit && test.starts_with('`')),
            "{limit} needs a test just past it, and a row in tests/limits/stated.md"
        );
    }
}

#[test]
fn each_fixed_limit_in_the_reference_has_a_row_with_its_figure() {
    let reference = read("docs/reference/limits.md");
    let stated = read("tests/limits/stated.md");
    let fixed = reference.split_once("| Past it |\n|---|---|---|\n");
    for row in fixed.expect("a table of fixed limits").1.lines() {
        let cells = Vec::from_iter(row.trim_start_matches("| ").split(" | "));
        let limit = format!("{}: {}", cells[0], cells[1]);
        assert!(
            rows(&stated).any(|(named, _)| named == limit),
            "tests/limits/stated.md needs a row for {limit:?}"
        );
    }
}

#[test]
fn each_named_test_exists() {
    let stated = read("tests/limits/stated.md");
    for (limit, test) in rows(&stated).filter(|(_, test)| test.starts_with('`')) {
        let (file, name) = test.trim_matches('`').split_once("` `").expect(limit);
        let source = read(file);
        let before = source
            .split_once(&format!("fn {name}("))
            .unwrap_or_default()
            .0;
        let is_test = before.lines().rev().take(2).any(|it| it.ends_with("test]"));
        assert!(is_test, "{limit}: {file} has no test {name}");
    }
}
