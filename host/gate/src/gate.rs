use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use tollgate_policy::{
    Address, Authority, CallId, Caller, CallerName, Effects, Front, Limits, Owner, Phase,
    PluginName, Reach, Result, Signer,
};
use tollgate_registry::Bundle;
use tollgate_sandbox::{Backends, Handles, Program, Progress, Sandbox, Watch};
use tollgate_state::journal::{Entry, Kind};
use tollgate_state::{Change, Commit, Landed, State};

use crate::catalog::{BuiltIn, Catalog, Plugin};
use crate::config::Config;
use crate::credentials::Key;
use crate::database::Choice;
use crate::home::Home;
use crate::pipeline::{Attendant, StepJournal};
use crate::slots::Slots;
use crate::sso::Provider;
use crate::terms::Terms;
use crate::traffic::Traffic;
use crate::{Admission, Session};

/// How to open a [`Gate`].
#[non_exhaustive]
pub struct Options {
    /// The folder of the state and `tollgate.toml`.
    pub home: PathBuf,
    /// The folder of compiled code, which homes may share.
    pub cache: PathBuf,
    /// The plugins that need no installing.
    pub built_in: Vec<BuiltIn>,
    /// Asked about every call, before the command that the config names.
    pub admission: Option<Box<dyn Admission>>,
    /// Takes the place of the config's `database_url`.
    pub database_url: Option<String>,
    /// Starts the engine while the home is being opened, and not at the first call.
    pub expects_calls: bool,
}

impl Options {
    /// A gate with no built-in plugin and no hook. The folders are made if they are missing.
    pub fn new(home: PathBuf, cache: PathBuf) -> Options {
        Options {
            home,
            cache,
            built_in: Vec::new(),
            admission: None,
            database_url: None,
            expects_calls: false,
        }
    }
}

/// One home, open. Any number of processes may have the same one open.
pub struct Gate {
    pub(crate) home: Home,
    pub(crate) state: Arc<dyn State>,
    pub(crate) admission: Option<Box<dyn Admission>>,
    pub(crate) built_in: Vec<Arc<Plugin>>,
    pub(crate) slots: Slots,
    pub(crate) handles: Arc<Handles>,
    /// Tells this process's handles from another's.
    pub(crate) id: CallId,
    pub(crate) key: Mutex<Option<Arc<Key>>>,
    pub(crate) traffic: Traffic,
    pub(crate) provider: Provider,
    /// What [`Gate::secret_for`] draws on, unless replicas share a secret.
    own_secret: [u8; 32],
    database: Choice,
    config_file: PathBuf,
    user: Option<String>,
    machine: String,
    terms: Mutex<Option<Arc<Terms>>>,
    /// Made for the first call, so that listing and administering start no engine.
    sandbox: Arc<Mutex<Option<Arc<Sandbox>>>>,
}

impl Gate {
    /// Opens a home.
    pub fn open(options: Options) -> Result<Arc<Gate>> {
        let home = Home::open(&options.home, &options.cache)?;
        let database = Choice::of(&home);
        let sandbox = Arc::<Mutex<_>>::default();
        if options.expects_calls {
            let (home, sandbox) = (home.clone(), sandbox.clone());
            drop(thread::Builder::new().spawn(move || warm_up(&home, &sandbox)));
        }
        let built_in = options.built_in.iter();
        let built_in = built_in.map(|plugin| Plugin::built_in(plugin).map(Arc::new));
        let built_in = built_in.collect::<Result<_>>();
        let state = database.open(&home, options.database_url.as_deref());
        Ok(Arc::new(Gate {
            state: state?,
            database,
            traffic: Traffic::default(),
            provider: Provider::default(),
            own_secret: tollgate_policy::random_bytes(),
            admission: options.admission,
            built_in: built_in?,
            slots: Slots::default(),
            handles: Arc::default(),
            id: CallId::random(),
            config_file: home.config_file(),
            user: whoami::username().ok(),
            machine: whoami::hostname().unwrap_or_default(),
            key: Mutex::default(),
            terms: Mutex::default(),
            sandbox,
            home,
        }))
    }

    /// The operator, who alone may approve, administer and name files that are not granted.
    pub fn operator(self: &Arc<Gate>, front: Front) -> Session {
        Session {
            is_operator: true,
            ..self.caller(CallerName::operator(), front)
        }
    }

    /// A caller with no more than its allowlist, whatever its name.
    pub fn caller(self: &Arc<Gate>, name: CallerName, front: Front) -> Session {
        let (user, machine) = (self.user.clone(), self.machine.clone());
        let caller = Caller {
            name,
            front,
            user,
            machine,
            client: None,
            token: None,
            person: None,
        };
        Session {
            gate: self.clone(),
            caller: Arc::new(caller),
            is_operator: false,
            is_approver: false,
            expires_at: None,
            presumption: None,
            lineage: None,
            apps: Vec::new(),
            loans: Vec::new(),
        }
    }

    /// Whether its database is one that replicas on other machines may share.
    pub fn is_replica(&self) -> bool {
        self.state.replica().is_some()
    }

    /// A key that no caller knows, and that is the same on every replica.
    pub fn secret_for(&self, purpose: &str) -> [u8; 32] {
        let secret = self
            .state
            .replica()
            .map_or(&self.own_secret[..], |it| it.secret);
        let hash = <sha2::Sha256 as sha2::Digest>::digest([secret, purpose.as_bytes()].concat());
        hash.into()
    }

    /// Succeeds if a call could be taken now: the database answers, and the config is sound.
    pub fn check_ready(&self) -> Result<()> {
        self.terms()?.check_config()
    }

    /// The home's folder.
    pub fn home(&self) -> &Path {
        &self.home.folder
    }

    /// The folder of compiled code.
    pub fn cache(&self) -> &Path {
        &self.home.cache
    }

    /// How the capabilities' backends are set up now.
    pub fn backends(&self) -> Result<Arc<Backends>> {
        Ok(self.terms()?.backends.clone())
    }

    /// Where the adb server should listen.
    pub fn adb_server(&self) -> Result<std::net::SocketAddr> {
        self.terms()?.adb_server()
    }

    /// Ends every snapshot and browser of this process, as it should before it exits.
    pub fn end_sessions(&self) {
        self.handles.end();
    }

    /// Says that many calls will come, until the result is dropped.
    pub fn serve(&self) -> impl Send + use<> {
        self.state.serve()
    }

    /// The limits now in force.
    pub fn limits(&self) -> Result<Limits> {
        Ok(self.presumed_terms()?.config.limits)
    }

    /// Runs a component's `describe`, with no capability at all, for the manifest to pack with it.
    pub fn describe(self: &Arc<Gate>, component: &Bundle, watch: Watch) -> Result<String> {
        let limits = self.limits()?;
        let name: PluginName = "component".parse()?;
        let program = self.program_of(component, &name, &watch)?;
        let session = self.caller(CallerName::operator(), Front::Library);
        let attendant = Attendant {
            journal: Arc::new(StepJournal::new(
                self,
                &session.entry(Kind::Step, "describe"),
            )),
            owner: Owner::new(&name, &Signer::Unsigned),
            authority: Arc::new(Authority {
                action: Address::new(name.as_str(), "describe"),
                plugin: name,
                effects: Effects::default(),
                capabilities: Default::default(),
                reach: Reach::default(),
                phase: Phase::Planning,
            }),
            session,
        };
        let run = attendant.into_run(limits, self.backends()?, watch);
        program.describe(run).outcome
    }

    /// The terms as they are now. Two cheap looks tell whether another process has changed them.
    pub(crate) fn terms(&self) -> Result<Arc<Terms>> {
        self.terms_at(self.state.rules_revision()?)
    }

    /// The same, but on a replica with no round trip, and so with rules that may be a moment old.
    pub(crate) fn presumed_terms(&self) -> Result<Arc<Terms>> {
        match self.state.replica() {
            Some(replica) => self.terms_at(replica.rules_revision),
            None => self.terms(),
        }
    }

    fn terms_at(&self, revision: u64) -> Result<Arc<Terms>> {
        let now = (revision, Config::stamp(&self.config_file));
        let mut held = self.terms.lock();
        if let Some(terms) = held.as_ref().filter(|terms| terms.read_at == now) {
            return Ok(terms.clone());
        }
        let config = Config::read(&self.config_file)?;
        self.database.check_unchanged(&config)?;
        let (revision, rules) = self.state.rules()?;
        let old = held.as_ref().map(|terms| &terms.catalog);
        let catalog = Catalog::new(&self.built_in, &rules, &config, &*self.state, old);
        if let Some(sandbox) = old.and_then(|_| self.sandbox.lock().clone()) {
            sandbox.retain(|digest| {
                catalog
                    .plugins
                    .values()
                    .any(|plugin| plugin.component == *digest)
            });
        }
        let terms = Terms {
            read_at: (revision, now.1),
            config_file: self.config_file.clone(),
            backends: Arc::new(config.backends(&self.home)),
            config,
            rules,
            catalog,
            adb_server: Default::default(),
        };
        Ok(held.insert(Arc::new(terms)).clone())
    }

    /// A served plugin, ready to run.
    pub(crate) fn program(
        &self,
        plugin: &Plugin,
        limits: &Limits,
        watch: &Watch,
    ) -> Result<Arc<Program>> {
        let on_compile = || watch.report(|| compiling(&plugin.manifest.name));
        self.sandbox(limits)?
            .program(&plugin.component, on_compile, || {
                code(&plugin.bytes(&*self.state)?)
            })
    }

    /// A component that may not be installed yet, compiled and checked against the host's imports.
    pub(crate) fn program_of(
        &self,
        bundle: &Bundle,
        name: &PluginName,
        watch: &Watch,
    ) -> Result<Arc<Program>> {
        let on_compile = || watch.report(|| compiling(name));
        self.sandbox(&self.limits()?)?
            .program(bundle.digest(), on_compile, || code(bundle.bytes()))
    }

    fn sandbox(&self, limits: &Limits) -> Result<Arc<Sandbox>> {
        sandbox_for(&self.home, &self.sandbox, limits)
    }

    /// Journals an entry, with the changes that it accounts for.
    pub(crate) fn record(&self, entry: &Entry, changes: Vec<Change<'_>>) -> Result<Landed> {
        self.commit(Commit::of(entry, changes))
    }

    pub(crate) fn commit(&self, commit: Commit<'_>) -> Result<Landed> {
        let entry = commit.entry;
        let landed = self.state.commit(commit)?;
        if landed == Landed::Yes {
            self.traffic.count(entry);
        }
        Ok(landed)
    }
}

/// Does what every first call needs. Whatever fails here fails again there, and is reported.
fn warm_up(home: &Home, held: &Mutex<Option<Arc<Sandbox>>>) {
    // The first schema that is compiled brings the schema of schemas with it.
    drop(crate::schema::compile(&serde_json::json!({}).into()));
    let config = Config::read(&home.config_file());
    drop(config.and_then(|it| sandbox_for(home, held, &it.limits)));
}

fn sandbox_for(
    home: &Home,
    held: &Mutex<Option<Arc<Sandbox>>>,
    limits: &Limits,
) -> Result<Arc<Sandbox>> {
    let mut held = held.lock();
    if let Some(sandbox) = held
        .as_ref()
        .filter(|it| it.concurrent_calls() >= limits.concurrent_calls)
    {
        return Ok(sandbox.clone());
    }
    let sandbox = Sandbox::new(home.compiled_code()?, limits.concurrent_calls)?;
    Ok(held.insert(Arc::new(sandbox)).clone())
}

/// What is compiled of a bundle, so that packing or signing a component never compiles it again.
fn code(bundle: &[u8]) -> Result<Cow<'static, [u8]>> {
    tollgate_registry::unpack(bundle).map(Cow::Owned)
}

fn compiling(plugin: &PluginName) -> Progress {
    Progress {
        message: format!("compiling {plugin}, which is done once"),
        ..Progress::default()
    }
}
