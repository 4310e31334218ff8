//! What loopback can do with no gpuproxy on it.

use anyhow::{Result, ensure};
use gpuproxy_cli::figures::median_time;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{
    ClientConfig, ClientConnection, RootCertStore, ServerConfig, ServerConnection, StreamOwned,
};
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

fn connected() -> Result<[TcpStream; 2]> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let ends = [TcpStream::connect(listener.local_addr()?)?, listener.accept()?.0];
    ends.iter().try_for_each(|end| end.set_nodelay(true))?;
    Ok(ends)
}

/// Sends `bytes`, and has the far end answer with the last of them.
fn time_exchange(
    mut near: impl Read + Write,
    mut far: impl Read + Write + Send + 'static,
    bytes: &[u8],
) -> Result<Duration> {
    let mut room = vec![1; bytes.len()];
    std::thread::spawn(move || -> io::Result<()> {
        loop {
            far.read_exact(&mut room)?;
            far.write_all(&room[room.len() - 1..]).and_then(|()| far.flush())?;
        }
    });
    let exchange = || {
        let mut answer = [0];
        near.write_all(bytes)
            .and_then(|()| near.flush())
            .and_then(|()| near.read_exact(&mut answer))?;
        ensure!(bytes.ends_with(&answer), "the link changed a byte");
        Ok(())
    };
    median_time(exchange).map(|(time, _)| time)
}

pub fn tcp_round_trip() -> Result<Duration> {
    let [near, far] = connected()?;
    time_exchange(near, far, &[7; 64])
}

/// With the library and the cipher that gpuproxy has.
#[expect(deprecated, reason = "ring is the only provider built")]
pub fn tls_stream(bytes: &[u8]) -> Result<Duration> {
    let (made, mut roots) =
        (rcgen::generate_simple_self_signed(["bare".into()])?, RootCertStore::empty());
    let (certificate, key) =
        (made.cert.der().clone(), PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()));
    roots.add(certificate.clone())?;
    let client = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let server = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key.into())?;
    let [near, far] = connected()?;
    let near = StreamOwned::new(ClientConnection::new(client.into(), "bare".try_into()?)?, near);
    time_exchange(near, StreamOwned::new(ServerConnection::new(server.into())?, far), bytes)
}
