//! Reads elements a level at a time, since each question to an app is a round trip.

use tollgate_policy::Result;

use super::platform::{Handle, Native, Platform, Raw};
use crate::{Role, State};

const MOST_ELEMENTS: usize = 5000;
const MOST_LEVELS: usize = 100;

/// An element with what it holds.
pub struct Branch {
    pub raw: Raw,
    pub handle: Handle,
    pub children: Vec<Branch>,
}

/// How far to go into what is not open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Menus {
    /// The items of each menu of a menu bar, and the options of each combo box.
    FirstLevel,
    All,
}

/// What was read.
pub struct Walk {
    /// One for each root that is still there, with its position among the roots.
    pub roots: Vec<(usize, Branch)>,
    /// Whether a long list or value was read only in part.
    pub is_cut: bool,
    /// Whether the reading stopped at its limit.
    pub is_unfinished: bool,
}

/// Where an element hangs.
#[derive(Clone, Copy)]
enum Place {
    Root(usize),
    Open(usize),
    InMenu(usize),
    InComboBox(usize),
}

pub fn walk(native: &Native, roots: Vec<Handle>, menus: Menus) -> Result<Walk> {
    walk_by(|handles| native.describe(handles), roots, menus)
}

fn walk_by(
    describe: impl Fn(&[Handle]) -> Result<Vec<Option<Raw>>>,
    roots: Vec<Handle>,
    menus: Menus,
) -> Result<Walk> {
    let mut level = Vec::from_iter((0..).map(Place::Root).zip(roots));
    let mut found: Vec<(Place, Branch)> = Vec::new();
    let (mut is_cut, mut room) = (false, MOST_ELEMENTS);
    let mut is_unfinished = false;
    for _ in 0..MOST_LEVELS {
        is_unfinished |= level.len() > room;
        level.truncate(room);
        room -= level.len();
        let (places, handles): (Vec<_>, Vec<_>) = level.drain(..).unzip();
        let described = describe(&handles)?;
        for ((place, handle), raw) in places.into_iter().zip(handles).zip(described) {
            let Some(mut raw) = raw.filter(|raw| is_wanted(raw, place)) else {
                continue;
            };
            let is_listed = matches!(place, Place::InMenu(_) | Place::InComboBox(_));
            if is_listed && !raw.is_showing {
                raw.states.insert(State::Folded);
            }
            raw.cut_value();
            is_cut |= raw.is_cut;
            let children = std::mem::take(&mut raw.children);
            let inside = match (place, raw.role) {
                (Place::InMenu(_), Role::Menu) if !raw.is_showing && menus == Menus::FirstLevel => {
                    None
                }
                (Place::InComboBox(_), _) | (_, Role::ComboBox) => {
                    Some(Place::InComboBox(found.len()))
                }
                (Place::InMenu(_), _) | (_, Role::Menu) => Some(Place::InMenu(found.len())),
                _ => Some(Place::Open(found.len())),
            };
            level.extend(inside.into_iter().cycle().zip(children));
            found.push((
                place,
                Branch {
                    raw,
                    handle,
                    children: Vec::new(),
                },
            ));
        }
    }
    Ok(Walk {
        roots: assembled(found),
        is_unfinished: is_unfinished || !level.is_empty(),
        is_cut,
    })
}

fn is_wanted(raw: &Raw, place: Place) -> bool {
    match place {
        Place::Root(_) | Place::InComboBox(_) => true,
        Place::InMenu(_) => raw.is_visible,
        // An overlay scroll bar shows only under the pointer.
        Place::Open(_) => {
            raw.is_showing
                || matches!(
                    raw.role,
                    Role::HorizontalScrollBar | Role::VerticalScrollBar
                )
        }
    }
}

/// A parent always comes before its children.
fn assembled(mut found: Vec<(Place, Branch)>) -> Vec<(usize, Branch)> {
    let mut roots = Vec::new();
    while let Some((place, mut branch)) = found.pop() {
        branch.children.reverse();
        match place {
            Place::Root(position) => roots.push((position, branch)),
            Place::Open(parent) | Place::InMenu(parent) | Place::InComboBox(parent) => {
                found[parent].1.children.push(branch);
            }
        }
    }
    roots.reverse();
    roots
}

/// A real app takes many seconds to tell of so many elements.
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    fn handle(number: usize) -> Handle {
        (number.to_string(), "/element".try_into().unwrap())
    }

    fn count(branch: &Branch) -> usize {
        1 + branch.children.iter().map(count).sum::<usize>()
    }

    /// Reads a tree that is filled level by level, with `width` children to an element. Gives how
    /// many were read, and whether the reading is unfinished.
    fn read(elements: usize, width: usize) -> (usize, bool) {
        let describe = |(number, _): &Handle| {
            let first = number.parse::<usize>().unwrap() * width + 1;
            Some(Raw {
                is_showing: true,
                children: (first..elements).take(width).map(handle).collect(),
                ..Raw::default()
            })
        };
        let each = |handles: &[Handle]| Ok(handles.iter().map(describe).collect());
        let walked = walk_by(each, vec![handle(0)], Menus::All).unwrap();
        (count(&walked.roots[0].1), walked.is_unfinished)
    }

    #[test]
    fn a_reading_has_at_most_5000_elements_and_100_levels() {
        assert_eq!(read(5000, 500), (5000, false));
        assert_eq!(read(5001, 500), (5000, true));
        assert_eq!(read(100, 1), (100, false));
        assert_eq!(read(101, 1), (100, true));
    }
}
