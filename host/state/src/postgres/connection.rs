//! One connection, with a face that blocks.
//!
//! The sockets are served by a thread of their own, so a caller may block here whether or not it is
//! itself inside a runtime, as a capability's operation is.

use std::collections::HashMap;
use std::future::poll_fn;
use std::sync::LazyLock;
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use parking_lot::Mutex;
use pollster::block_on;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::types::{FromSqlOwned, ToSql};
use tokio_postgres::{AsyncMessage, Client, Row, Socket, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;
use tollgate_policy::{Error, Result};

use super::address::Address;
use super::{away, failed};

/// What is relied on here, whatever the server's defaults are. By the keepalives, the locks of a
/// replica whose machine has vanished end within half a minute. The two timeouts that older servers
/// lack would end a living replica's locks, and a long call's snapshot.
const SETTINGS: &str = "\
    SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = 0; \
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; SET jit = off; \
    SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('idle_session_timeout', 'transaction_timeout'); \
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

static SOCKETS: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("postgres");
    builder.enable_all().build()
});

pub(super) type Parameters<'a> = &'a [&'a (dyn ToSql + Sync)];

type Link =
    tokio_postgres::Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>;

pub(super) struct Connection {
    pub(super) client: Client,
    statements: Mutex<HashMap<String, Statement>>,
}

impl Connection {
    /// `hear` is given the payload of each notification.
    pub(super) fn open(
        address: &Address,
        hear: impl Fn(&str) + Send + 'static,
    ) -> Result<Connection> {
        let runtime = SOCKETS.as_ref();
        let runtime = runtime.map_err(|cause| Error::io("start the database's thread", cause))?;
        let (address, (tell, told)) = (address.clone(), oneshot::channel());
        runtime.spawn(async move {
            let config = &address.config;
            // `connect_timeout` is for each host, so that a silent one leaves time for the next.
            let hosts = config.get_hosts().len().max(config.get_hostaddrs().len());
            let each = config.get_connect_timeout().unwrap_or(&Duration::MAX);
            match tokio::time::timeout(each.saturating_mul(hosts as u32), connect(&address)).await {
                Err(_) => {}
                Ok(Err(cause)) => drop(tell.send(Err(cause))),
                Ok(Ok((client, mut socket))) => {
                    let _ = tell.send(Ok(client));
                    while let Some(Ok(message)) = poll_fn(|it| socket.poll_message(it)).await {
                        if let AsyncMessage::Notification(notification) = message {
                            hear(notification.payload());
                        }
                    }
                }
            }
        });
        let client = block_on(told).map_err(|_| away("it does not answer"))?;
        let connection = Connection {
            client: client.map_err(failed)?,
            statements: Mutex::default(),
        };
        connection.script(SETTINGS)?;
        Ok(connection)
    }

    /// Each statement is parsed once for each connection.
    pub(super) fn statement(&self, sql: &str) -> Result<Statement> {
        if let Some(statement) = self.statements.lock().get(sql) {
            return Ok(statement.clone());
        }
        let statement = block_on(self.client.prepare(sql)).map_err(failed)?;
        self.statements.lock().insert(sql.into(), statement.clone());
        Ok(statement)
    }

    pub(super) fn script(&self, sql: &str) -> Result<()> {
        block_on(self.client.batch_execute(sql)).map_err(failed)
    }

    /// For what can fail only with the connection, which the next statement will then show. It costs
    /// no round trip, since statements run in the order in which they are sent.
    pub(super) fn send(&self, sql: &str) {
        let _ = self.client.batch_execute(sql).now_or_never();
    }

    /// Gives the number of rows that it changed.
    pub(super) fn run(&self, sql: &str, parameters: Parameters<'_>) -> Result<u64> {
        block_on(self.client.execute(&self.statement(sql)?, parameters)).map_err(failed)
    }

    pub(super) fn rows(&self, sql: &str, parameters: Parameters<'_>) -> Result<Vec<Row>> {
        block_on(self.client.query(&self.statement(sql)?, parameters)).map_err(failed)
    }

    /// The first column of the one row, if there is one.
    pub(super) fn one<Value: FromSqlOwned>(
        &self,
        sql: &str,
        parameters: Parameters<'_>,
    ) -> Result<Option<Value>> {
        let row = self.rows(sql, parameters)?.pop();
        row.map(|row| column(&row, 0)).transpose()
    }
}

/// A server may offer TLS, and yet admit this user only without it.
async fn connect(address: &Address) -> Result<(Client, Link), tokio_postgres::Error> {
    let refused = Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
    match address.config.connect(address.tls.clone()).await {
        Err(first) if address.may_go_plain && first.code() == refused => {
            let mut plain = address.config.clone();
            plain.ssl_mode(SslMode::Disable);
            let second = plain.connect(address.tls.clone()).await;
            second.map_err(|it| if it.code() == refused { first } else { it })
        }
        outcome => outcome,
    }
}

pub(super) fn column<Value: FromSqlOwned>(row: &Row, position: usize) -> Result<Value> {
    row.try_get(position).map_err(crate::damaged)
}

/// Text that is stored as bytes.
pub(super) fn name(row: &Row, position: usize) -> Result<String> {
    String::from_utf8(column(row, position)?).map_err(crate::damaged)
}
