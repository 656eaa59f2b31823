//! Ids hold names, so what callers added must follow an account or category that is renamed.

use tollgate_sdk::Result;

use super::derived::{account_id, category_id};
use super::entity::{Edge, EntityId};
use super::stored;
use crate::books::Edit;
use crate::model::{AccountId, Category};

/// Moves what was added to an account over to its new id.
pub fn follow_account(edit: &mut Edit, old: &AccountId, new: &AccountId) -> Result<()> {
    follow(edit, &account_id(old), &account_id(new))
}

/// Moves what was added to a category over to its new name, which another category may have.
pub fn follow_category(edit: &mut Edit, old: &Category, new: &Category) -> Result<()> {
    follow(edit, &category_id(old), &category_id(new))
}

/// Where both ids have a property, or the same edge, that of `new` stays.
fn follow(edit: &mut Edit, old: &EntityId, new: &EntityId) -> Result<()> {
    if old == new {
        return Ok(());
    }
    if let Some(mut entity) = stored::entity(old)? {
        edit.remove(&entity);
        entity.id = new.clone();
        entity
            .attrs
            .extend(stored::entity(new)?.into_iter().flat_map(|own| own.attrs));
        edit.put(&entity)?;
    }
    for edge in stored::edges_from(old).chain(stored::edges_to(old)) {
        let edge = edge?;
        let [from, to] =
            [&edge.from, &edge.to].map(|end| if end == old { new } else { end }.clone());
        let moved = Edge {
            provenance: edge.provenance.clone(),
            ..Edge::new(from, edge.relation.clone(), to)
        };
        stored::unlink(edit, edge);
        if stored::edge(&moved)?.is_none() {
            stored::link(edit, &moved)?;
        }
    }
    Ok(())
}
