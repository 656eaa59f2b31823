//! How much of a server's certificate is checked.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;
use tollgate_policy::Result;

use super::address::unfit;

/// Those in a file, or else the system's.
pub(super) fn read_roots(file: Option<&str>) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match file {
        None => rustls_native_certs::load_native_certs().certs,
        Some(file) => CertificateDer::pem_file_iter(file)
            .and_then(Iterator::collect)
            .map_err(|cause| unfit(format_args!("cannot read sslrootcert {file}: {cause}")))?,
    });
    match roots.is_empty() {
        true => Err(unfit("sslrootcert holds no certificate")),
        false => Ok(roots),
    }
}

pub(super) fn connector(
    roots: Option<RootCertStore>,
    checks_name: bool,
) -> Result<MakeRustlsConnect, rustls::Error> {
    #[expect(deprecated, reason = "aws-lc, the alternative, is a long C build")]
    let provider = Arc::new(crypto::ring::default_provider());
    let verifier = Verifier {
        roots,
        checks_name,
        algorithms: provider.signature_verification_algorithms,
    };
    let builder = ClientConfig::builder_with_provider(provider);
    let builder = builder.with_safe_default_protocol_versions()?.dangerous();
    let builder = builder.with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = builder.with_no_client_auth();
    // With `sslnegotiation=direct`, the server hangs up on a client that does not name this.
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(MakeRustlsConnect::new(config))
}

/// Whether a connection failed for the server's certificate, which no retry will change.
pub(super) fn refused_certificate(error: &tokio_postgres::Error) -> bool {
    let of_socket = std::error::Error::source(error).and_then(|it| it.downcast_ref());
    let within = of_socket.and_then(std::io::Error::get_ref);
    let of_tls = within.and_then(|it| it.downcast_ref());
    matches!(of_tls, Some(rustls::Error::InvalidCertificate(_)))
}

/// A certificate's key, even if it is of version 1, which is what OpenSSL 3.0 makes of a request with
/// no extensions. rustls reads that version only as a root, whose key lacks its outer SEQUENCE.
fn public_key(certificate: &CertificateDer<'_>) -> Option<SubjectPublicKeyInfoDer<'static>> {
    let mut store = RootCertStore::empty();
    store.add(certificate.clone()).ok()?;
    let content = store.roots.pop()?.subject_public_key_info;
    let heading = match u16::try_from(content.len()).ok()?.to_be_bytes() {
        [0, short @ ..0x80] => vec![0x30, short],
        [0, low] => vec![0x30, 0x81, low],
        [high, low] => vec![0x30, 0x82, high, low],
    };
    Some([&heading[..], &content[..]].concat().into())
}

#[derive(Debug)]
struct Verifier {
    /// With none, any certificate will do: the link is encrypted, and the server is not proved.
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        others: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let (parsed, all) = (
                ParsedCertificate::try_from(certificate)?,
                self.algorithms.all,
            );
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, others, now, all)?;
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self
            .roots
            .is_none()
            .then(|| public_key(certificate))
            .flatten()
        {
            Some(key) => {
                crypto::verify_tls13_signature_with_raw_key(message, &key, signed, &self.algorithms)
            }
            None => crypto::verify_tls13_signature(message, certificate, signed, &self.algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
