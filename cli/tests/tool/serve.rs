//! What the conformance suite does not show of a server: whom it refuses, and what is left when a side goes.

use crate::server::{Server, assert_works, credentials};
use crate::{eventually, refusal, tool};
use gpuproxy::Arg;
use gpuproxy::ErrorKind::{DeviceLost, Io, Limit, NoDevice, OutOfMemory};
use gpuproxy_remote::VERSION;
use gpuproxy_tests::{Rig, assert_fails, is_own_process, rerun, start_again};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};
use tempfile::tempdir;

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn a_socket_is_its_owners_alone_and_replaces_only_a_dead_one() {
    let folder = tempdir().unwrap();
    let (server, path) = (Server::on_socket(&folder, &[]), folder.path().join("a socket"));
    assert_eq!(mode(&path), 0o600);
    assert!(refusal(tool().args(["serve", "--socket"]).arg(&path)).contains("in use"));
    let selector = server.selector.clone();
    drop(server);
    assert_fails(gpuproxy::open(Some(&selector)), NoDevice, &["a socket", "refused"]);
    let _server = Server::on_socket(&folder, &[]);
    assert_works(&Rig::selected(&format!(
        "\u{feff}\"{}\"\r\n",
        selector.replace("unix:", "UNIX: ")
    )));

    let file = folder.path().join("notes");
    fs::write(&file, "kept").unwrap();
    refusal(tool().args(["serve", "--socket"]).arg(&file));
    assert_eq!(fs::read(file).unwrap(), b"kept");
}

#[test]
fn each_side_refuses_a_stranger_over_tcp() {
    if !is_own_process() {
        let folder = credentials();
        let path = folder.path().join("client.pem");
        assert_eq!([mode(&path), mode(&folder.path().join("server.pem"))], [0o600; 2]);
        assert!(refusal(tool().arg("credentials").arg(folder.path())).contains("exists already"));
        assert!(
            refusal(tool().args(["serve", "--listen", "127.0.0.1:0", "--credentials", "absent"]))
                .contains("gpuproxy credentials")
        );
        fs::write(
            &path,
            format!("\u{feff}{}", fs::read_to_string(&path).unwrap().replace('\n', " \r\n")),
        )
        .unwrap();
        return drop(rerun(&[("GPUPROXY_CREDENTIALS", path.to_str().unwrap())]));
    }
    let client = PathBuf::from(env::var("GPUPROXY_CREDENTIALS").unwrap());
    let (own, others) = (client.with_file_name("server.pem"), credentials());
    let (other, mixed) = (others.path().join("server.pem"), others.path().join("mixed.pem"));
    let server = Server::on_tcp(&own);
    assert_works(&Rig::selected(&server.selector));

    // The client trusts this one, which trusts other clients.
    let [own_text, other_text] = [&own, &other].map(|path| fs::read_to_string(path).unwrap());
    let block = |text: &str, index| {
        text.split_inclusive("END CERTIFICATE-----\n").nth(index).unwrap().to_owned()
    };
    fs::write(&mixed, block(&own_text, 0) + &block(&other_text, 1) + &block(&own_text, 2)).unwrap();
    // A client's file makes no server.
    for file in [&other, &mixed, &client] {
        let server = Server::on_tcp(file);
        assert_fails(server.open(), NoDevice, &["cannot reach", "client.pem"]);
        assert!(server.workers().is_empty());
    }
    fs::remove_file(&client).unwrap();
    assert_fails(Server::on_tcp(&own).open(), Io, &["client.pem", "gpuproxy credentials"]);
}

#[test]
fn a_silent_peer_is_dropped_and_only_the_given_address_is_bound() {
    let server = Server::on_tcp(&credentials().path().join("server.pem"));
    let address = server.selector.strip_prefix("remote://").unwrap();
    let port: u16 = address.rsplit(':').next().unwrap().parse().unwrap();
    let listed = format!(" 0100007F:{port:04X} 00000000:0000 0A ");
    assert!(fs::read_to_string("/proc/net/tcp").unwrap().contains(&listed));
    let (mut silent, mut heard) = (TcpStream::connect(address).unwrap(), Vec::new());
    silent.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    silent.read_to_end(&mut heard).unwrap();
    assert!(heard.starts_with(b"gpuproxy") && server.workers().is_empty());
}

#[test]
fn another_version_is_named() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("newer");
    let listener = UnixListener::bind(&path).unwrap();
    let newer = thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        client
            .write_all(&[&b"gpuproxy"[..], &77_u32.to_le_bytes(), &[0; 16]].concat())
            .map(|()| client)
    });
    assert_fails(
        gpuproxy::open(Some(&format!("unix:{}", path.display()))),
        NoDevice,
        &["version 77", &format!("version {VERSION}")],
    );
    newer.join().unwrap().unwrap();
}

#[test]
fn limits_refuse_and_cost_nothing_that_exists() {
    let folder = tempdir().unwrap();
    let server = Server::on_socket(&folder, &["--max-clients", "1", "--max-memory", "3"]);
    let rig = Rig::selected(&server.selector);
    let (kept, large) = (rig.buffer(&[7_u8]), rig.zeros(2 << 20));
    assert_fails(server.open(), Limit, &["1 clients"]);
    assert_fails(
        rig.device.create_buffer(2 << 20, &Default::default()),
        OutOfMemory,
        &["limit", "3145728"],
    );
    drop(large);
    rig.assert_holds(&rig.zeros(2 << 20), &[0; 2 << 20]);
    rig.assert_holds(&kept, &[7]);
    drop((rig, kept));
    server.open().unwrap();
    server.await_workers(0);
}

#[test]
fn a_killed_client_or_worker_ends_only_its_own_session() {
    if is_own_process() {
        let rig = Rig::open();
        let (double, data) = (rig.kernel("double"), rig.zeros(16));
        println!("\nflooding");
        loop {
            rig.run(&double, 1, &[&data]);
        }
    }
    let folder = tempdir().unwrap();
    let server = Server::on_socket(&folder, &[]);
    let (doomed, first) = (Rig::selected(&server.selector), server.await_workers(1));
    let (survivor, data) = (Rig::selected(&server.selector), doomed.zeros(4));
    let mut client = start_again(&[("GPUPROXY_BACKEND", &server.selector)]);
    assert!(
        BufReader::new(client.stdout.as_mut().unwrap())
            .lines()
            .any(|line| line.unwrap() == "flooding")
    );
    server.await_workers(3);
    client.kill().and_then(|()| client.wait()).unwrap();
    server.await_workers(2);

    Command::new("sh")
        .args(["-c", "kill -9 $0"])
        .arg(first[0].file_name().unwrap())
        .status()
        .unwrap();
    server.await_workers(1);
    assert_fails(doomed.queue.read(&data, 0, &mut [0; 4]), DeviceLost, &["a socket"]);
    assert_works(&survivor);
}

#[test]
fn a_killed_server_loses_the_device_and_leaves_no_worker() {
    let folder = tempdir().unwrap();
    let server = Server::on_socket(&folder, &[]);
    let (rig, workers) = (Rig::selected(&server.selector), server.await_workers(1));
    let (double, data) = (rig.kernel("double"), rig.zeros(16));
    drop(server);
    let launch = || {
        rig.queue
            .launch(&double, [1; 3], &[Arg::buffer(0, &data)])
            .and_then(|()| rig.queue.finish())
    };
    eventually(|| launch().is_err());
    assert_fails(launch(), DeviceLost, &["open it again"]);
    eventually(|| {
        !fs::read_to_string(workers[0].join("status")).is_ok_and(|it| !it.contains("zombie"))
    });
}

#[test]
fn malformed_messages_end_only_their_session() {
    let folder = tempdir().unwrap();
    let (server, mut random) = (Server::on_socket(&folder, &[]), fastrand::Rng::with_seed(7));
    let connect = |route: &[u8]| {
        let mut socket = UnixStream::connect(folder.path().join("a socket")).unwrap();
        socket.write_all(&[&b"gpuproxy"[..], &VERSION.to_le_bytes(), route].concat()).unwrap();
        socket.read_exact(&mut [0; 28]).map(|()| socket).unwrap()
    };
    let frame = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let rig = Rig::selected(&server.selector);
    for round in 0..100 {
        let mut ticket = [0; 39];
        connect(&[0; 16]).read_exact(&mut ticket).unwrap();
        let (mut control, mut heard) = (connect(&ticket[5..21]), Vec::new());
        let noise: Vec<_> = (0..random.usize(..40)).map(|_| random.u8(..7)).collect();
        let join = [&ticket[21..37], &[0; 12]].concat();
        control
            .write_all(
                &[join, if round == 0 { vec![] } else { frame(&noise) }, vec![0xff; 4]].concat(),
            )
            .unwrap();
        control.read_to_end(&mut heard).unwrap();
        let heard = String::from_utf8_lossy(&heard);
        assert!(
            ["malformed", "over the limit", "is no", "no device"]
                .iter()
                .any(|it| heard.contains(it)),
            "{heard}"
        );
    }
    server.await_workers(1);
    assert_works(&rig);
}
