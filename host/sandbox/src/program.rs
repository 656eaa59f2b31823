//! One component, linked and ready to be instantiated.

use std::num::NonZeroU32;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde_json::Value;
use tollgate_policy::{
    Capability, Code, Effects, Error, Limits, Manifest, Named, PluginName, Result,
};
use wasmtime::component::{Component, Instance, InstancePre, Linker};
use wasmtime::{Store, UpdateDeadline};

use crate::bindings::exports::tollgate::plugin::tools;
use crate::capabilities::{artifacts, wasi};
use crate::engine::Shared;
use crate::host::Host;
use crate::seat::Seat;
use crate::{Proposal, Ran, Request, Run, crash, plain, proposal};

const CONTRACT: &str = "1.0.0";
/// A slower start computes, which should be done under a call's deadline.
const LONGEST_EARLY_START: Duration = Duration::from_millis(1);

/// A compiled component. Each method that takes a [`Run`] runs it in a fresh instance.
pub struct Program {
    linked: InstancePre<Seat>,
    tools: Option<tools::GuestIndices>,
    imports_preopens: bool,
    imports_http: bool,
    /// Set once it has been seen to start quickly, and without calling the host. A start with no
    /// input does the same each time, so it can then be done before there is a call.
    starts_alone: OnceLock<()>,
    shared: Arc<Shared>,
}

impl Program {
    pub(crate) fn link(
        linker: &Linker<Seat>,
        component: &Component,
        shared: Arc<Shared>,
    ) -> Result<Program> {
        let (engine, shape) = (linker.engine(), component.component_type());
        let imports = || shape.imports(engine).map(|(name, _)| name);
        let exports = || shape.exports(engine).map(|(name, _)| name);
        // A newer contract is no fault until something of it turns out to be missing.
        let unfit = |code, cause: wasmtime::Error| match imports()
            .chain(exports())
            .find(|name| is_newer(name))
        {
            Some(name) => Error::new(
                Code::NewerVersion,
                format!(
                    "the component needs {name}, and this Tollgate offers {CONTRACT}. Update Tollgate."
                ),
            ),
            None => Error::new(
                code,
                format!("the component does not fit this host: {cause:#}"),
            ),
        };
        let linked = linker
            .instantiate_pre(component)
            .map_err(|cause| unfit(Code::UnknownImport, cause))?;
        let is_plugin = exports().any(|name| name.starts_with("tollgate:plugin/tools@"));
        let tools = is_plugin
            .then(|| tools::GuestIndices::new(&linked))
            .transpose();
        Ok(Program {
            tools: tools.map_err(|cause| unfit(Code::BadBundle, cause))?,
            imports_preopens: imports().any(|name| name.starts_with("wasi:filesystem/preopens@")),
            imports_http: imports().any(|name| name.starts_with("wasi:http/outgoing-handler@")),
            starts_alone: OnceLock::new(),
            linked,
            shared,
        })
    }

    /// Whether it lacks the `tools` export.
    pub fn is_plain(&self) -> bool {
        self.tools.is_none()
    }

    /// The manifest of a plain component: an action for each function that it exports.
    pub fn reflect(&self, name: &PluginName, effects: Effects) -> Result<Manifest> {
        let mut manifest = plain::reflect(self.linked.component(), name, effects)?;
        if self.imports_http && !effects.is_empty() {
            manifest.capabilities.insert(Capability::Http);
            manifest.wants.origins.push(Named::any());
        }
        Ok(manifest)
    }

    /// The plugin's own account of its manifest, for packing.
    pub fn describe(self: &Arc<Self>, run: Run) -> Ran<String> {
        self.run(run, async |store, instance| {
            self.tools(store, instance)?.call_describe(store).await
        })
    }

    /// Asks the plugin what a call would change.
    pub fn plan(self: &Arc<Self>, run: Run, request: Request<'_>) -> Ran<Proposal> {
        self.run(run, async |store, instance| {
            let answer = self
                .tools(store, instance)?
                .call_plan(&mut *store, &request.into())
                .await?;
            let host = store.data_mut().host();
            Ok(proposal::checked(
                answer.map_err(|said| host.guard.believe(said))?,
                host,
            )?)
        })
    }

    /// Performs the action.
    pub fn call(self: &Arc<Self>, run: Run, request: Request<'_>) -> Ran<Value> {
        self.run(run, async |store, instance| match &request.action.export {
            Some(export) => {
                let mut result = plain::call(store, instance, export, request.arguments).await?;
                store.data_mut().host().network.scrubber().json(&mut result);
                Ok(result)
            }
            None => {
                let answer = self
                    .tools(store, instance)?
                    .call_call(&mut *store, &request.into())
                    .await?;
                let host = store.data_mut().host();
                let json = answer.map_err(|said| host.guard.believe(said))?;
                check_result_size(json.len(), &host.limits)?;
                let not_json = |cause| {
                    Error::new(
                        Code::BadResult,
                        format!("the plugin's result is not JSON: {cause}"),
                    )
                };
                let mut result = serde_json::from_str(&json).map_err(not_json)?;
                host.network.scrubber().json(&mut result);
                artifacts::save_first(host)?;
                Ok(result)
            }
        })
    }

    fn tools(
        &self,
        store: &mut Store<Seat>,
        instance: &Instance,
    ) -> wasmtime::Result<tools::Guest> {
        let missing = || {
            Error::new(
                Code::BadBundle,
                "the component does not export tollgate:plugin/tools",
            )
        };
        self.tools
            .as_ref()
            .ok_or_else(missing)?
            .load(store, instance)
    }

    /// An instance for a call that has not come yet.
    pub(crate) fn start_early(&self, memory_mib: NonZeroU32) -> Option<(Store<Seat>, Instance)> {
        self.starts_alone.get()?;
        let mut store = Seat::vacant(self.linked.engine(), memory_mib);
        let started =
            wasmtime_wasi::runtime::poll_noop(pin!(self.linked.instantiate_async(&mut store)));
        Some((store, started?.ok()?))
    }

    async fn start(&self, store: &mut Store<Seat>) -> wasmtime::Result<Instance> {
        store.data_mut().has_asked = false;
        let began = Instant::now();
        let instance = self.linked.instantiate_async(&mut *store).await?;
        if !store.data().has_asked && began.elapsed() < LONGEST_EARLY_START {
            self.starts_alone.get_or_init(|| ());
        }
        Ok(instance)
    }

    fn run<Value>(
        self: &Arc<Self>,
        run: Run,
        enter: impl AsyncFnOnce(&mut Store<Seat>, &Instance) -> wasmtime::Result<Value>,
    ) -> Ran<Value> {
        let _span =
            tracing::info_span!("sandbox", plugin = run.authority.plugin.as_str()).entered();
        let _ticking = self.shared.clock.hold();
        let (patience, witness, memory_mib) =
            (run.patience(), run.witness.clone(), run.limits.memory_mib);
        let (mut store, early) = match self.shared.standby.take(self, memory_mib) {
            Some((store, instance)) => (store, Some(instance)),
            None => (Seat::vacant(self.linked.engine(), memory_mib), None),
        };
        store.data_mut().fill(Host::new(run));
        // A guest's lists can overlap, so what they come to in the host is bounded too.
        store.set_hostcall_fuel(Limits::mib(memory_mib).saturating_mul(2));
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|mut store| {
            store.data_mut().go_on()?;
            Ok(UpdateDeadline::Continue(1))
        });

        let work = async {
            patience.check()?;
            wasi::prepare(
                store.data_mut().host(),
                self.imports_preopens,
                self.is_plain(),
            )?;
            let instance = match early {
                Some(instance) => instance,
                None => self.start(&mut store).await?,
            };
            enter(&mut store, &instance).await
        };
        // This is first polled when the guest first waits.
        let ending = async {
            match witness.has_started() {
                Ok(()) => patience.ended().await,
                Err(error) => error,
            }
        };
        let outcome = self.shared.runtime.block_on(async {
            tokio::select! {
                biased;
                outcome = work => outcome,
                error = ending => Err(error.into()),
            }
        });
        let host = store.data_mut().vacate();
        self.shared.standby.retire(store);
        let explain = |cause| crash::explain(&host.guard.authority.plugin, &cause);
        let outcome = outcome.map_err(explain);
        host.finish(outcome)
    }
}

impl From<Request<'_>> for tools::Request {
    fn from(request: Request<'_>) -> tools::Request {
        tools::Request {
            tool: request.tool.name.clone(),
            action: request.action.name.clone(),
            arguments: request.json.to_owned(),
        }
    }
}

pub(crate) fn check_result_size(bytes: usize, limits: &Limits) -> Result<()> {
    match bytes <= Limits::kib(limits.result_kib) {
        true => Ok(()),
        false => Err(Limits::exceeded(
            &format!("a result of {bytes} bytes"),
            "result_kib",
            limits.result_kib,
        )),
    }
}

fn is_newer(interface: &str) -> bool {
    let version = interface
        .strip_prefix("tollgate:plugin/")
        .and_then(|rest| rest.split_once('@'));
    let numbers = |version: &str| {
        version
            .split('.')
            .map(|part| part.parse::<u64>().ok())
            .collect::<Vec<_>>()
    };
    version.is_some_and(|(_, version)| numbers(version) > numbers(CONTRACT))
}
