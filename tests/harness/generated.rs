use std::fs;

use super::in_repository;

/// Fails if a generated file is out of date. Under `cargo xtask generate` it writes the file.
#[track_caller]
pub fn check(path: &str, content: &str) {
    let file = in_repository(path);
    if fs::read_to_string(&file).is_ok_and(|old| old.replace("\r\n", "\n") == content) {
        return;
    }
    assert!(
        std::env::var_os("TOLLGATE_GENERATE").is_some(),
        "{path} is out of date: run `cargo xtask generate`"
    );
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, content).unwrap();
}
