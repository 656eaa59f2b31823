//! Finds where each statement starts, in a PDF that holds several months or accounts.

use super::facts::Facts;
use super::lines::Line;
use crate::DecimalMark::Point;
use crate::value::Figure;

/// The lines of each statement. One starts on a page that opens where the one before it closed, or
/// that opens another account.
pub fn statements(lines: &[Line]) -> Vec<&[Line]> {
    let mut parts = Vec::new();
    let (mut start, mut end) = (0, 0);
    let mut current = Facts::default();
    for page in lines.chunk_by(|one, next| one.page == next.page) {
        let mut own = Facts::default();
        read(page, &mut own);
        if follows(&own, &current) {
            parts.push(&lines[start..end]);
            (start, current) = (end, own);
        } else {
            read(page, &mut current);
        }
        end += page.len();
    }
    parts.push(&lines[start..]);
    parts
}

fn read(page: &[Line], facts: &mut Facts) {
    for (index, line) in page.iter().enumerate() {
        facts.read_labels(line, page.get(index + 1));
    }
}

fn follows(page: &Facts, current: &Facts) -> bool {
    let size = |figure: &Figure| figure.signed(Point).map(|value| value.abs());
    let (Some(opening), Some(earlier)) = (page.opening, current.opening) else {
        return false;
    };
    let accounts = page.account.as_ref().zip(current.account.as_ref());
    // One account may be printed with and without its spaces, or its bank's code.
    let digits = |account: &str| account.replace(|c: char| !c.is_ascii_digit(), "");
    let is_other_account = accounts.is_some_and(|(one, other)| {
        let (one, other) = (digits(one), digits(other));
        !one.contains(&other) && !other.contains(&one)
    });
    let goes_on =
        |(closing, _): &(Figure, u32)| is_other_account || size(closing) == size(&opening);
    size(&opening) != size(&earlier) && current.closings.iter().any(goes_on)
}
