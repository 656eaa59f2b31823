//! Exactly what an action could reach, and why.

use jiff::Timestamp;
use serde_json::{Value, json};
use tollgate_policy::operation::{
    AppendToStore, CreateArtifact, Operation, Preopen, ReadStore, WriteStore,
};
use tollgate_policy::{
    Authority, Capability, Effect, Grant, Phase, PreApproval, Reach, Result, Spent, Step,
};

use crate::Session;

impl Session {
    /// What the action could do if its widest plan were approved. The answers come from the same
    /// function that decides a real call.
    pub fn explain(&self, name: &str) -> Result<Value> {
        let terms = self.terms()?;
        let caller = &self.caller.name;
        let callable = &self.find(name)?;
        let (plugin, effects) = (&callable.plugin, callable.action().effects);
        let manifest = &plugin.manifest;
        let grants = terms.grants_of(plugin);
        let authority = Authority {
            plugin: manifest.name.clone(),
            action: callable.address.clone(),
            effects,
            capabilities: manifest.capabilities.clone(),
            reach: Reach {
                grants: grants.clone(),
                ..Reach::default()
            },
            phase: Phase::Calling(vec![Step::anything(effects.planned())]),
        };

        let (mut can, mut cannot) = (Vec::new(), Vec::new());
        let mut judge = |what: String, verdict: Result<()>, why: String| match verdict {
            Ok(()) => can.push(json!({ "what": what, "why": why })),
            Err(refusal) => {
                let why = refusal
                    .message
                    .split_once(": ")
                    .map_or("", |(_, why)| why.trim_end_matches('.'));
                cannot.push(json!({ "what": what, "why": why }));
            }
        };
        let because = |class: Effect, capability: Capability| {
            format!("class {class}; its manifest asks for {capability}")
        };
        let store = Capability::Store;
        judge(
            ReadStore.to_string(),
            ask(&authority, ReadStore),
            because(Effect::Observe, store),
        );
        judge(
            WriteStore.to_string(),
            ask(&authority, WriteStore),
            because(Effect::Record, store),
        );
        let append = ask(&authority, AppendToStore(&[]));
        judge(
            "append to its sealed store, under an approved plan".to_owned(),
            append,
            because(Effect::Commit, store),
        );
        judge(
            CreateArtifact.to_string(),
            ask(&authority, CreateArtifact),
            because(Effect::Record, Capability::Artifacts),
        );
        let (read, write) = (
            ask(&authority, Preopen::<false>),
            ask(&authority, Preopen::<true>),
        );
        for grant in &grants {
            let (folder, why) = (
                grant.folder().display(),
                format!("tollgate grant {} {grant}", manifest.name),
            );
            judge(format!("read in {folder}"), read.clone(), why.clone());
            if matches!(grant, Grant::Write(_)) {
                judge(
                    format!("write in {folder}, under an approved plan"),
                    write.clone(),
                    why,
                );
            }
        }
        let named = "what the operator names in a path argument";
        judge(
            format!("read {named}"),
            read,
            "that is a grant for the one call".to_owned(),
        );
        judge(
            format!("change {named}, under an approved plan"),
            write,
            "that is a grant for the one call".to_owned(),
        );

        let is_remembered =
            |it: &&PreApproval| it.action == callable.address && it.expires_at > Timestamp::now();
        let remembered = terms
            .rules
            .pre_approvals
            .iter()
            .filter(is_remembered)
            .filter(|it| self.sees(&it.caller));
        let patterns = &terms.rules_of(caller).pre_approved;
        let limits = &terms.config.limits;
        Ok(json!({
            "address": callable.address,
            "plugin": manifest.name,
            "version": manifest.version,
            "signer": plugin.signer,
            "component": plugin.component,
            "effects": effects,
            "needs_plan": !effects.planned().is_empty(),
            "caller": caller,
            "pre_approved": patterns.iter().any(|pattern| pattern.matches(&callable.address)),
            "remembered": remembered.collect::<Vec<_>>(),
            "grants": grants,
            "can": can,
            "cannot": cannot,
            "deadline_seconds": limits.deadline(callable.action().timeout_seconds).as_secs(),
            "memory_mib": limits.memory_mib,
        }))
    }
}

fn ask(authority: &Authority, operation: impl Operation) -> Result<()> {
    authority.permit(operation, &Spent::default()).map(drop)
}
