//! The app's side: its commands, and their publication.

mod command;
mod connection;
mod schema;

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

pub use command::{Call, Command, Effect};
use tokio::sync::oneshot;

use self::command::Erased;
use crate::discovery::{self, Record};
use crate::protocol;
use crate::transport::Listener;

/// An app and its commands, not yet published.
pub struct App {
    name: String,
    version: String,
    description: String,
    root: Option<PathBuf>,
    commands: Vec<Erased>,
}

/// A published app. Dropping this withdraws it.
#[must_use = "the app is withdrawn when this is dropped"]
pub struct Published {
    record: PathBuf,
    serving: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
    /// The operating system ends it with the process, so a crash leaves the name free.
    _lock: File,
}

impl App {
    /// An app with no commands but `health`. Its name becomes its tool's.
    pub fn new(name: &str, version: &str, description: &str) -> App {
        App {
            name: name.to_owned(),
            version: version.to_owned(),
            description: description.to_owned(),
            root: None,
            commands: Vec::new(),
        }
    }

    /// Adds a command.
    pub fn command<Input>(mut self, command: Command<Input>) -> App {
        self.commands.push(command.erased);
        self
    }

    /// Publishes under this folder, in place of `RIGHTKIT_SUITE_ROOT` or the user's usual one.
    pub fn root(mut self, folder: impl Into<PathBuf>) -> App {
        self.root = Some(folder.into());
        self
    }

    /// Starts serving, on threads of its own, and returns once Tollgate can find the app. While
    /// another process serves the same name, the error is [`ErrorKind::AddrInUse`].
    pub fn publish(self) -> io::Result<Published> {
        self.check()?;
        let root = match &self.root {
            Some(root) => std::path::absolute(root)?,
            None => discovery::usual_root()?,
        };
        let folder = discovery::folder_of(&root, &self.name);
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("app.lock"))?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => {
                let message = format!("{} is running already", self.name);
                io::Error::new(ErrorKind::AddrInUse, message)
            }
            TryLockError::Error(cause) => cause,
        })?;
        let record = folder.join(discovery::RECORD);
        let ((ready, readiness), (stop, stopped)) = (mpsc::channel(), oneshot::channel());
        // The runtime lives on its thread alone, so that an app may have one of its own.
        let thread = std::thread::Builder::new().name("tollgate-apps".to_owned());
        let thread = thread.spawn(move || {
            if let Err(cause) = self.serve(&folder, &ready, stopped) {
                let _ = ready.send(Err(cause));
            }
        })?;
        readiness.recv().map_err(io::Error::other)??;
        Ok(Published {
            record,
            serving: Some((stop, thread)),
            _lock: lock,
        })
    }

    fn check(&self) -> io::Result<()> {
        let mut names = std::collections::BTreeSet::from(["health"]);
        let problem = match self.commands.iter().find(|it| !names.insert(&it.name)) {
            Some(twin) => format!("the app has two commands called {}", twin.name),
            None if discovery::is_app_name(&self.name) => return Ok(()),
            None => format!("an app's name must be {}", discovery::NAME_RULE),
        };
        Err(io::Error::new(ErrorKind::InvalidInput, problem))
    }

    fn serve(
        self,
        folder: &Path,
        ready: &mpsc::Sender<io::Result<()>>,
        mut stopped: oneshot::Receiver<()>,
    ) -> io::Result<()> {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().build()?;
        let served = runtime.block_on(async {
            let mut listener = Listener::bind(folder)?;
            self.announce(folder, listener.endpoint())?;
            let _ = ready.send(Ok(()));
            let app = Arc::new(self);
            loop {
                let accepted = tokio::select! {
                    _ = &mut stopped => return Ok(()),
                    accepted = listener.accept() => accepted,
                };
                match accepted {
                    Ok(stream) => drop(tokio::spawn(connection::serve(app.clone(), stream))),
                    // Out of file descriptors, perhaps, which passes.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                }
            }
        });
        // A command that hangs must not keep the app from quitting.
        runtime.shutdown_background();
        served
    }

    fn announce(&self, folder: &Path, endpoint: String) -> io::Result<()> {
        let record = Record {
            protocol_major: protocol::MAJOR,
            protocol_minor: 0,
            role: self.name.clone(),
            pid: std::process::id(),
            endpoint,
            version: self.version.clone(),
        };
        let file = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&file, serde_json::to_vec(&record)?)?;
        file.persist(folder.join(discovery::RECORD))?;
        Ok(())
    }
}

impl Drop for Published {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.record);
        if let Some((stop, thread)) = self.serving.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
