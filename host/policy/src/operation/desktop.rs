//! Desktop apps, through accessibility.

use std::fmt;

pub use super::labels::{Risk, names_a_credential};
use super::{Binding, Needs, Operation, OutOfReach, needing};
use crate::{Capability, Effect, Grant, Reach, Step, StepKind, StepOperation, wording};

const fn lifecycle(
    name: &'static str,
    parameters: &'static [&'static str],
    words: &'static str,
) -> StepKind {
    StepKind {
        name,
        class: Some(Effect::Lifecycle),
        capability: Capability::Desktop,
        parameters,
        words,
    }
}

const LAUNCH: StepKind = lifecycle("desktop.launch", &["app"], "launch the app {app}");
const TERMINATE: StepKind = lifecycle(
    "desktop.terminate",
    &["app", "pid"],
    "end the app {app}, process {pid}, which may lose unsaved work",
);
const KILL: StepKind = lifecycle(
    "desktop.kill",
    &["app", "pid"],
    "kill the app {app}, process {pid}, which loses unsaved work",
);

pub(crate) const STEPS: &[StepKind] = &[LAUNCH, TERMINATE, KILL];

/// The starts of the ids of apps that give out authority: Tollgate, the system's settings, keychains,
/// consent prompts, and an agent's own client.
const NEVER_DRIVEN: &str = "tollgate claude com.anthropic.claude \
    gnome-control-center systemsettings xfce4-settings cinnamon-settings com.apple.systempreferences \
    seahorse kwallet gnome-keyring com.apple.keychainaccess com.apple.passwords \
    gcr-prompter pinentry polkit lxpolkit ssh-askpass ksshaskpass gnome-shell xdg-desktop-portal \
    com.apple.securityagent com.apple.usernotificationcenter com.apple.loginwindow \
    consent.exe credentialuibroker logonui";

/// Learn which apps and windows there are.
pub struct ListApps;

/// Use the app with this id.
pub struct UseApp<'a>(pub &'a str, pub Purpose<'a>);

/// What an app is used for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Read its elements or its lease.
    Read,
    /// Take a picture of a window.
    Capture,
    /// Find out what some input would reach.
    Aim,
    /// Give input.
    Act {
        /// Such as `press the button “Delete”`. It never holds typed text.
        what: &'a str,
        /// The window's title.
        window: &'a str,
        /// Why it needs a plan, if it does.
        risk: Option<Risk>,
        /// Stands for the element and for what its window shows.
        target: &'a str,
    },
    /// Take or end its lease.
    Lease,
    /// Start it.
    Launch,
    /// Ask this process to end.
    Terminate(u32),
    /// End this process.
    Kill(u32),
}

impl Operation for ListApps {
    const NAME: &'static str = "desktop.list";
    const NEEDS: Option<(Effect, Capability)> = Some((Effect::Observe, Capability::Desktop));
    type Target = ();

    fn locate(&self, _: &Reach) -> Result<(), OutOfReach> {
        Ok(())
    }
}

impl UseApp<'_> {
    /// What a step allows, if it names a desktop app. Where its process is a wildcard, reading
    /// stands in for it, since that needs the same grant.
    pub(crate) fn of_step(step: &Step) -> Option<UseApp<'_>> {
        let pid = step.exact("pid").and_then(|it| it.parse().ok());
        let purpose = match step.operation {
            StepOperation::Listed(&LAUNCH) => Purpose::Launch,
            StepOperation::Listed(&TERMINATE) => pid.map_or(Purpose::Read, Purpose::Terminate),
            StepOperation::Listed(&KILL) => pid.map_or(Purpose::Read, Purpose::Kill),
            _ => return None,
        };
        Some(UseApp(step.exact("app")?, purpose))
    }

    fn name_and_class(&self) -> (&'static str, Effect) {
        match self.1 {
            Purpose::Read => ("desktop.read", Effect::Observe),
            Purpose::Capture => ("desktop.screenshot", Effect::Capture),
            Purpose::Aim => ("desktop.aim", Effect::Act),
            Purpose::Act { .. } => ("desktop.act", Effect::Act),
            Purpose::Lease => ("desktop.lease", Effect::Record),
            Purpose::Launch => (LAUNCH.name, Effect::Lifecycle),
            Purpose::Terminate(_) => (TERMINATE.name, Effect::Lifecycle),
            Purpose::Kill(_) => (KILL.name, Effect::Lifecycle),
        }
    }
}

impl Operation for UseApp<'_> {
    const NAME: &'static str = "desktop";
    const NEEDS: Option<(Effect, Capability)> = Some((Effect::Lifecycle, Capability::Desktop));
    type Target = ();

    fn name(&self) -> &'static str {
        self.name_and_class().0
    }

    fn needs(&self, _: &Reach) -> Needs {
        needing(self.name_and_class().1, Capability::Desktop)
    }

    fn locate(&self, reach: &Reach) -> Result<(), OutOfReach> {
        let folded = self.0.to_lowercase();
        if NEVER_DRIVEN
            .split_whitespace()
            .any(|it| folded.starts_with(it))
        {
            return Err(OutOfReach {
                reason: "no grant opens Tollgate, an agent's client, the system's settings, a keychain or a consent prompt",
                remedy: None,
            });
        }
        reach
            .has_app(self.0)
            .then_some(())
            .ok_or_else(|| OutOfReach {
                reason: "that app is not granted",
                remedy: Some(Grant::App(self.0.to_owned())),
            })
    }

    fn binding(&self, (): &()) -> Option<Binding> {
        let app = || ("app", self.0.to_owned());
        let ending = |kind, pid: u32| Binding::listed(kind, vec![app(), ("pid", pid.to_string())]);
        match self.1 {
            Purpose::Act {
                what,
                window,
                risk,
                target,
            } => risk.map(|risk| {
                let place = format!("{}: {window}", self.0);
                Binding::risky(what.to_owned(), place, risk.as_str(), target.to_owned())
            }),
            Purpose::Launch => Some(Binding::listed(&LAUNCH, vec![app()])),
            Purpose::Terminate(pid) => Some(ending(&TERMINATE, pid)),
            Purpose::Kill(pid) => Some(ending(&KILL, pid)),
            Purpose::Read | Purpose::Capture | Purpose::Aim | Purpose::Lease => None,
        }
    }
}

impl fmt::Display for ListApps {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("list the desktop's apps and windows")
    }
}

impl fmt::Display for UseApp<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let app = format!("the app {:?}", wording::clipped(self.0, 200));
        formatter.write_str(&match self.1 {
            Purpose::Read => format!("read {app}"),
            Purpose::Capture => format!("take a picture of {app}"),
            Purpose::Aim => format!("give input to {app}"),
            Purpose::Act { what, .. } => format!("{} in {app}", wording::printable(what)),
            Purpose::Lease => format!("take or end the lease of {app}"),
            Purpose::Launch => format!("launch {app}"),
            Purpose::Terminate(pid) => format!("end {app}, process {pid}"),
            Purpose::Kill(pid) => format!("kill {app}, process {pid}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_grant_opens_an_app_that_gives_out_authority() {
        let is_open = |id: &str| {
            let reach = Reach {
                grants: vec![Grant::App(id.to_owned())],
                ..Reach::default()
            };
            UseApp(id, Purpose::Read).locate(&reach).is_ok()
        };
        for id in [
            "Tollgate",
            "pinentry-gtk",
            "com.apple.KeychainAccess",
            "LogonUI.exe",
        ] {
            assert!(!is_open(id), "{id}");
        }
        assert!(is_open("mousepad"));
    }
}
