//! Which plugin holds a name, and which action it leads to. Most runs use one name of thousands, so
//! they are filed by their first word, and spelt out only when that word is asked for or contested.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use tollgate_policy::{Code, Error, PluginName, Result};

use super::{Callable, Plugin};

/// What a tool's name has in common with its actions' addresses and flat names, in lower case.
fn first_word(name: &str) -> Cow<'_, str> {
    let word = name.split(['_', '.']).next().unwrap_or(name);
    match word.chars().any(char::is_uppercase) {
        true => word.to_lowercase().into(),
        false => word.into(),
    }
}

/// The plugins' [claimed names](tollgate_policy::Manifest::claimed_names).
#[derive(Default)]
pub(super) struct Claims {
    /// Each first word, with its plugin for as long as no other has used it.
    words: HashMap<String, Option<Arc<Plugin>>>,
    contested: HashMap<String, PluginName>,
}

impl Claims {
    /// Gives the plugin all of its names, or none if an earlier one holds any.
    pub(super) fn add(&mut self, plugin: &Arc<Plugin>) -> Result<()> {
        let manifest = &plugin.manifest;
        let tools = manifest.tools.iter().map(|tool| &tool.name);
        let aliases = manifest.actions().flat_map(|(_, action)| &action.aliases);
        let words = Vec::from_iter(tools.chain(aliases).map(|name| first_word(name)));
        let is_alone = !words.iter().any(|word| self.words.contains_key(&**word));
        let mut rivals = HashMap::new();
        for word in words {
            let sole = is_alone.then(|| plugin.clone());
            let earlier = self.words.insert(word.into_owned(), sole).flatten();
            rivals.extend(earlier.map(|it| (Arc::as_ptr(&it), it)));
        }
        if is_alone {
            return Ok(());
        }
        rivals.values().for_each(|rival| self.spell_out(rival));
        let wanted = manifest.claimed_names();
        let mut held = wanted
            .iter()
            .filter_map(|it| self.contested.get_key_value(it));
        if let Some((name, holder)) = held.next() {
            let message = format!("its tool name {name} is taken by the plugin {holder}");
            return Err(Error::new(Code::NameCollision, message));
        }
        self.spell_out(plugin);
        Ok(())
    }

    fn spell_out(&mut self, plugin: &Plugin) {
        let (names, holder) = (plugin.manifest.claimed_names(), &plugin.manifest.name);
        (self.contested).extend(names.into_iter().map(|name| (name, holder.clone())));
    }
}

/// The ways to name the actions of one list.
#[derive(Default)]
pub(super) struct Names(HashMap<String, Family>);

/// The actions that have a name with one first word, by their positions in the list.
#[derive(Default)]
struct Family {
    members: Vec<usize>,
    spelt: OnceLock<HashMap<String, usize>>,
}

impl Names {
    /// Notes that these actions have this tool or alias.
    pub(super) fn add(&mut self, name: &str, positions: impl IntoIterator<Item = usize>) {
        let family = self.0.entry(first_word(name).into_owned()).or_default();
        family.members.extend(positions);
    }

    /// The action with this address, flat name or alias, in this letter case or else in any.
    pub(super) fn find<'a>(&self, name: &str, actions: &'a [Callable]) -> Option<&'a Callable> {
        let Family { members, spelt } = self.0.get(&*first_word(name))?;
        let spelt = spelt.get_or_init(|| {
            let named = |&position: &usize| actions[position].names().map(move |it| (it, position));
            members.iter().flat_map(named).collect()
        });
        let in_any_case = || Some(spelt.iter().find(|it| it.0.eq_ignore_ascii_case(name))?.1);
        Some(&actions[*spelt.get(name).or_else(in_any_case)?])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;
    use tollgate_policy::{Digest, Manifest, Signer};

    use super::*;

    /// Two tools' names, an action's and an alias.
    type Spelling = (String, String, String, String);

    fn plugin(number: usize, (first, second, action, alias): &Spelling) -> Arc<Plugin> {
        let action = json!({ "name": action, "description": "", "aliases": [alias], "input": {}, "output": {} });
        let tools = [first, second]
            .map(|name| json!({ "name": name, "description": "", "actions": [action] }));
        let manifest = json!({ "manifest_version": 1, "name": format!("p{number}"), "version": "1", "description": "", "tools": tools });
        let manifest = Manifest::parse(manifest.to_string().as_bytes()).unwrap();
        Arc::new(Plugin::new(manifest, Digest::of(""), Signer::Unsigned))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_plugin_is_refused_exactly_when_an_earlier_one_holds_one_of_its_names(
            all in prop::collection::vec(("[a-hA](_[ab])?", "[a-h](_[ab])?", "[abB]", "[a-h](_a)?(\\.a)?"), 2..7),
        ) {
            let (mut claims, mut held) = (Claims::default(), Vec::new());
            for (number, spelling) in all.iter().enumerate() {
                let plugin = plugin(number, spelling);
                let wanted = plugin.manifest.claimed_names();
                let is_free = !held.iter().any(|name| wanted.contains(name));
                prop_assert_eq!(claims.add(&plugin).is_ok(), is_free);
                held.extend(wanted.into_iter().filter(|_| is_free));
            }
        }
    }
}
