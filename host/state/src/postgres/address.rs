//! A database's URL, with libpq's meanings.

use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, SslNegotiation};
use tokio_postgres_rustls::MakeRustlsConnect;
use tollgate_policy::{Code, Error, Result};

use super::parameters::Parameters;
use super::{causes, tls};

#[derive(Clone)]
pub(super) struct Address {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
    /// Whether to try without TLS where the server refuses the login with it.
    pub(super) may_go_plain: bool,
}

/// The URL is never quoted, since it may hold a password.
pub(super) fn unfit(problem: impl std::fmt::Display) -> Error {
    Error::new(Code::BadConfig, format!("database_url: {problem}"))
}

impl Address {
    pub(super) fn parse(url: &str) -> Result<Address> {
        let misshapen = || {
            unfit(
                "it must read like postgres://USER@HOST/DATABASE, with any / or @ in a password as %2F or %40",
            )
        };
        let mut parameters = Parameters::of(url.trim()).ok_or_else(misshapen)?;
        let [hosts, mode, roots] = ["host", "sslmode", "sslrootcert"].map(|it| parameters.take(it));
        let mut config = parameters.config().map_err(|cause| unfit(causes(&cause)))?;
        let hosts = match hosts.filter(|it| !it.is_empty()) {
            Some(hosts) => Vec::from_iter(hosts.split(',').map(str::to_owned)),
            // TLS needs a name, and an address will do.
            None => Vec::from_iter(config.get_hostaddrs().iter().map(ToString::to_string)),
        };
        if hosts.is_empty() || hosts.iter().any(String::is_empty) {
            return Err(misshapen());
        }
        if ![0, 1, hosts.len()].contains(&config.get_ports().len()) {
            return Err(unfit("it needs one port, or one for each host"));
        }
        for host in hosts {
            config.host(host);
        }
        if config.get_password().is_none_or(<[u8]>::is_empty)
            && let Ok(password) = std::env::var("PGPASSWORD")
        {
            config.password(password);
        }
        let tls = secure(&mut config, mode.as_deref(), roots.as_deref())?;
        Ok(Address {
            may_go_plain: config.get_ssl_mode() == SslMode::Prefer && roots.is_none(),
            config,
            tls,
        })
    }
}

/// Applies `sslmode` and `sslrootcert`.
fn secure(
    config: &mut Config,
    mode: Option<&str>,
    roots: Option<&str>,
) -> Result<MakeRustlsConnect> {
    let file = roots.filter(|it| *it != "system");
    // Anyone can have a certificate that the system's roots vouch for, so only its name proves anything.
    let mode = match (mode, roots) {
        (None | Some("verify-full"), Some("system")) => "verify-full",
        (_, Some("system")) => return Err(unfit("sslrootcert=system needs sslmode=verify-full")),
        (Some("verify-ca"), None) => {
            return Err(unfit(
                "sslmode=verify-ca needs sslrootcert=FILE. With the system's roots, use verify-full",
            ));
        }
        _ => mode.unwrap_or("prefer"),
    };
    config.ssl_mode(match mode {
        "disable" => SslMode::Disable,
        "allow" | "prefer" => SslMode::Prefer,
        "require" | "verify-ca" | "verify-full" => SslMode::Require,
        _ => {
            let modes = "disable, allow, prefer, require, verify-ca or verify-full";
            return Err(unfit(format_args!("sslmode must be {modes}")));
        }
    });
    let is_direct = config.get_ssl_negotiation() == SslNegotiation::Direct;
    if is_direct && config.get_ssl_mode() != SslMode::Require {
        return Err(unfit("sslnegotiation=direct needs sslmode=require or more"));
    }
    // A server speaks no TLS on its Unix socket, and libpq asks for none there.
    let is_socket = |host: &Host| !matches!(host, Host::Tcp(_));
    if config.get_hostaddrs().is_empty() && config.get_hosts().iter().all(is_socket) {
        config.ssl_mode(SslMode::Disable);
    }
    let checks_name = mode == "verify-full";
    let has_roots = (checks_name || file.is_some()) && config.get_ssl_mode() != SslMode::Disable;
    let roots = has_roots.then(|| tls::read_roots(file));
    tls::connector(roots.transpose()?, checks_name).map_err(unfit)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn config(url: &str) -> Config {
        Address::parse(url).unwrap().config
    }

    #[test]
    fn a_question_mark_in_a_password_does_not_hide_the_sslmode() {
        let config = config("postgres://ada:wh?o@db.example/books?sslmode=require");
        assert_eq!(config.get_password(), Some(&b"wh?o"[..]));
        assert_eq!(config.get_ssl_mode(), SslMode::Require);
    }

    #[test]
    fn an_at_sign_after_the_host_ends_no_login() {
        let config = config("postgres://[::1]:6432,db.example/a@b");
        assert_eq!(
            (config.get_user(), config.get_dbname()),
            (None, Some("a@b"))
        );
        let hosts = ["::1", "db.example"].map(|it| Host::Tcp(it.to_owned()));
        assert_eq!(config.get_hosts(), hosts);
        assert_eq!(config.get_ports(), [6432, 5432]);
    }

    #[test]
    fn a_slash_in_a_password_is_explained_and_not_quoted() {
        let error = Address::parse("postgres://ada:hunter/2@db.example/books").err();
        let message = error.unwrap().message;
        assert!(
            message.contains("%2F") && !message.contains("hunter"),
            "{message}"
        );
    }

    #[test]
    fn parameters_are_read_as_libpq_reads_them_and_win_over_the_defaults() {
        let config = config(
            "postgres://db.example/books?user=ada@example&ssl=true&application_name=a+b\
             &keepalives_idle=60&keepalives_count=2&tcp_user_timeout=900",
        );
        assert_eq!(config.get_user(), Some("ada@example"));
        assert_eq!(config.get_ssl_mode(), SslMode::Require);
        assert_eq!(config.get_application_name(), Some("a+b"));
        assert_eq!(config.get_keepalives_idle(), Duration::from_secs(60));
        assert_eq!(config.get_keepalives_retries(), Some(2));
        assert_eq!(
            config.get_tcp_user_timeout(),
            Some(&Duration::from_millis(900))
        );
    }
}
