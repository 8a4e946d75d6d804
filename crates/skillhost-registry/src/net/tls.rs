//! Whom to trust: the user's own certificate authorities, and the system's.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use crate::context::Context;
use crate::error::Result;

/// The provider stays inside this configuration, so a host program's own choice is untouched.
pub(super) fn config(context: &Context, configured: &[PathBuf]) -> Result<ClientConfig> {
    #[allow(deprecated, reason = "the other provider adds minutes of C to every build")]
    let provider = Arc::new(ring::default_provider());
    let trust = Trust {
        authorities: private_authorities(context, configured),
        private: OnceLock::new(),
        system: OnceLock::new(),
        provider: Arc::clone(&provider),
    };
    Ok(ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(trust))
        .with_no_client_auth())
}

/// The files of certificates that the user has named, one by one or by their folder.
fn private_authorities(context: &Context, configured: &[PathBuf]) -> Vec<PathBuf> {
    let variables = ["GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR"];
    let named = variables.into_iter().filter_map(|name| context.variables.get(name));
    let mut files = Vec::new();
    for path in named.flat_map(std::env::split_paths).chain(configured.iter().cloned()) {
        if let Ok(folder) = path.read_dir() {
            files.extend(folder.flatten().map(|entry| entry.path()));
        } else if let Err(error) = fs_err::File::open(&path) {
            context.warn(error.to_string());
        } else {
            files.push(path);
        }
    }
    files
}

/// Reading certificates takes longer than many a fetch, so each set waits until it is needed.
#[derive(Debug)]
struct Trust {
    authorities: Vec<PathBuf>,
    private: OnceLock<Option<Arc<WebPkiServerVerifier>>>,
    system: OnceLock<Result<rustls_platform_verifier::Verifier, Error>>,
    provider: Arc<CryptoProvider>,
}

impl Trust {
    fn read_private(&self) -> Option<Arc<WebPkiServerVerifier>> {
        let files = self.authorities.iter().flat_map(CertificateDer::pem_file_iter);
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(files.flat_map(|file| file.map_while(Result::ok)));
        let provider = Arc::clone(&self.provider);
        WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider).build().ok()
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let ask = |verifier: &dyn ServerCertVerifier| {
            verifier.verify_server_cert(certificate, chain, name, ocsp, now)
        };
        let private = self.private.get_or_init(|| self.read_private());
        if let Some(Ok(verified)) = private.as_deref().map(|private| ask(private)) {
            return Ok(verified);
        }
        let load = || rustls_platform_verifier::Verifier::new(Arc::clone(&self.provider));
        ask(self.system.get_or_init(load).as_ref().map_err(Clone::clone)?)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
