//! The files with which a server and its clients know each other.
//!
//! Each has its holder's certificate, that of the authority that signed both, and its holder's key. The authority's
//! key is never stored, so nobody can add to a pair.

use gpuproxy_core::{Error, Result, error, settings};
use rcgen::ExtendedKeyUsagePurpose::{ClientAuth, ServerAuth};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{ClientConfig, RootCertStore, version::TLS13};
use std::fs::{DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// In every server's certificate, whatever its address.
pub(crate) const SERVER_NAME: &str = "gpuproxy-server";

#[expect(
    deprecated,
    reason = "for lacking post-quantum keys; the other provider is a large C library to build"
)]
fn provider() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

fn default_folder() -> PathBuf {
    dirs::config_dir().unwrap_or_default().join("gpuproxy")
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    error!(Io, "the credentials are unusable ({cause}); `gpuproxy credentials` makes them")
}

pub(crate) fn read(path: &Path) -> Result<String> {
    let text = std::fs::read_to_string(path);
    let text = text.map_err(|cause| unusable(format_args!("{}: {cause}", path.display())))?;
    Ok(text.trim_start_matches('\u{feff}').lines().flat_map(|line| [line.trim(), "\n"]).collect())
}

fn parse(text: &str) -> Result<(CertificateDer<'static>, RootCertStore, PrivateKeyDer<'static>)> {
    let mut certificates = CertificateDer::pem_slice_iter(text.as_bytes());
    let mut next = || {
        certificates.next().ok_or_else(|| unusable("a certificate is missing"))?.map_err(unusable)
    };
    let (own, mut roots) = (next()?, RootCertStore::empty());
    roots.add(next()?).map_err(unusable)?;
    Ok((own, roots, PrivateKeyDer::from_pem_slice(text.as_bytes()).map_err(unusable)?))
}

pub(crate) fn for_client() -> Result<Arc<ClientConfig>> {
    let path = match &*settings::variable("GPUPROXY_CREDENTIALS") {
        "" => default_folder().join("client.pem"),
        path => path.into(),
    };
    for_connecting(&read(&path)?).map_err(|error| error.context(path.display()))
}

/// From a client's file, or from a server's for reaching its peers.
pub(crate) fn for_connecting(text: &str) -> Result<Arc<ClientConfig>> {
    let (own, roots, key) = parse(text)?;
    let builder = ClientConfig::builder_with_provider(provider());
    let builder = builder.with_protocol_versions(&[&TLS13]).map_err(unusable)?;
    builder
        .with_root_certificates(roots)
        .with_client_auth_cert(vec![own], key)
        .map(Arc::new)
        .map_err(unusable)
}

pub(crate) fn default_server_file() -> PathBuf {
    default_folder().join("server.pem")
}

pub(crate) fn for_server(text: &str) -> Result<Arc<ServerConfig>> {
    let ((own, roots, key), provider) = (parse(text)?, provider());
    let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
    let builder = ServerConfig::builder_with_provider(provider).with_protocol_versions(&[&TLS13]);
    let builder =
        builder.map_err(unusable)?.with_client_cert_verifier(verifier.build().map_err(unusable)?);
    let mut config = builder.with_single_cert(vec![own], key).map_err(unusable)?;
    config.send_tls13_tickets = 0;
    Ok(config.into())
}

fn generate() -> std::result::Result<[String; 2], rcgen::Error> {
    let named = |name: &str| {
        CertificateParams::new([name.into()]).map(|mut params| {
            params.distinguished_name.push(DnType::CommonName, name);
            params
        })
    };
    let mut authority = named("gpuproxy-authority")?;
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
    let file = |name, purposes| {
        let (mut params, key) = (named(name)?, KeyPair::generate()?);
        params.extended_key_usages = purposes;
        let own = params.signed_by(&key, &authority)?;
        Ok::<_, rcgen::Error>([own.pem(), authority.pem(), key.serialize_pem()].concat())
    };
    Ok([
        file(SERVER_NAME, vec![ServerAuth, ClientAuth])?,
        file("gpuproxy-client", vec![ClientAuth])?,
    ])
}

/// Makes the server's file and the clients', for their owner alone. It replaces none.
pub fn create(folder: Option<PathBuf>) -> Result<[PathBuf; 2]> {
    let folder = folder.unwrap_or_else(default_folder);
    let paths = ["server.pem", "client.pem"].map(|name| folder.join(name));
    if let Some(path) = paths.iter().find(|path| path.exists()) {
        return Err(error!(
            Io,
            "{} exists already; remove both files to make new ones",
            path.display()
        ));
    }
    let texts = generate().map_err(|cause| error!(Internal, "cannot make a key: {cause}"))?;
    let write = || {
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        paths.iter().zip(texts).try_for_each(|(path, text)| {
            File::options()
                .write(true)
                .create_new(true)
                .mode(0o600)
                .open(path)?
                .write_all(text.as_bytes())
        })
    };
    write().map_err(|cause| error!(Io, "cannot write to {}: {cause}", folder.display()))?;
    Ok(paths)
}
