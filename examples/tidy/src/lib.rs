//! Clears up a folder such as Downloads.

mod duplicates;
mod moves;
mod sorting;

tollgate_sdk::plugin! {
    /// Clears up a folder such as Downloads.
    plugin "tidy" uses [files, store];

    /// Find duplicate files, sort loose files into subfolders, and undo that. Nothing is deleted.
    tool tidy { duplicates::duplicates, sorting::sort, moves::undo }
}
