//! What the conformance suite does not show of a server: whom it refuses, and what is left when a side goes.

use gpuproxy::ErrorKind::{DeviceLost, Io, Limit, NoDevice, OutOfMemory};
use gpuproxy::{Arg, Result};
use gpuproxy_tests::{Rig, assert_fails, is_own_process, rerun, start_again};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{env, fs, thread};
use tempfile::{TempDir, tempdir};

fn tool() -> Command {
    Command::new(env!("CARGO_BIN_EXE_gpuproxy"))
}

fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn credentials() -> TempDir {
    let folder = tempdir().unwrap();
    assert!(tool().arg("credentials").arg(folder.path()).output().unwrap().status.success());
    folder
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60));
        thread::sleep(Duration::from_millis(5));
    }
}

struct Server {
    process: Child,
    selector: String,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let (mut process, mut line) =
            (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { process, selector: line.trim().strip_prefix("Serving at ").unwrap().into() }
    }

    fn on_socket(folder: &TempDir, options: &[&str]) -> Self {
        Self::start(
            tool().args(["serve", "--socket"]).arg(folder.path().join("a socket")).args(options),
        )
    }

    fn on_tcp(credentials: &Path) -> Self {
        Self::start(
            tool()
                .args(["serve", "--listen", "127.0.0.1:0", "--grace", "5", "--credentials"])
                .arg(credentials),
        )
    }

    fn open(&self) -> Result<()> {
        gpuproxy::open(Some(&self.selector)).map(drop)
    }

    fn workers(&self) -> Vec<PathBuf> {
        let parent = format!("\nPPid:\t{}\n", self.process.id());
        let is_worker = |path: &PathBuf| {
            fs::read_to_string(path.join("status")).is_ok_and(|it| it.contains(&parent))
        };
        fs::read_dir("/proc").unwrap().flatten().map(|it| it.path()).filter(is_worker).collect()
    }

    fn await_workers(&self, count: usize) -> Vec<PathBuf> {
        eventually(|| self.workers().len() == count);
        self.workers()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

fn assert_works(rig: &Rig) {
    let data = rig.buffer(&[1_u32, 2, 3, 4]);
    rig.run(&rig.kernel("double"), 1, &[&data]);
    assert_eq!(rig.read::<u32>(&data), [2, 4, 6, 8]);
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
        &["version 77", "version 1"],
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
        socket.write_all(&[&b"gpuproxy"[..], &1_u32.to_le_bytes(), route].concat()).unwrap();
        socket.read_exact(&mut [0; 28]).map(|()| socket).unwrap()
    };
    let frame = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let rig = Rig::selected(&server.selector);
    for round in 0..100 {
        let mut ticket = [0; 39];
        connect(&[0; 16]).read_exact(&mut ticket).unwrap();
        let (mut control, mut heard) = (connect(&ticket[5..21]), Vec::new());
        let noise: Vec<_> = (0..random.usize(..40)).map(|_| random.u8(..7)).collect();
        let join = [&ticket[21..37], &[0; 9]].concat();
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

/// A link that drops each connection after a while, with the bytes that it last took.
struct BadLink {
    selector: String,
    cuts: AtomicUsize,
    is_down: AtomicBool,
}

impl BadLink {
    fn to(server: &Server) -> Arc<Self> {
        let (listener, target) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), server.selector.replace("remote://", ""));
        let selector = format!("remote://{}", listener.local_addr().unwrap());
        let link = Arc::new(Self { selector, cuts: 0.into(), is_down: false.into() });
        let (shared, mut random) = (link.clone(), fastrand::Rng::with_seed(9));
        thread::spawn(move || {
            for near in listener.incoming() {
                let (near, far) =
                    (Arc::new(near.unwrap()), Arc::new(TcpStream::connect(&target).unwrap()));
                for (from, to) in [(near.clone(), far.clone()), (far, near)] {
                    let most = if random.bool() { 50_000 } else { 3_000_000 };
                    let (link, life) = (shared.clone(), random.usize(5000..most));
                    thread::spawn(move || link.carry(&from, &to, life));
                }
            }
        });
        link
    }

    fn carry(&self, mut from: &TcpStream, mut to: &TcpStream, mut life: usize) {
        let mut bytes = vec![0; 1 << 16];
        to.set_nodelay(true).unwrap();
        while let Ok(count @ 1..) = from.read(&mut bytes) {
            if count > life || self.is_down.load(SeqCst) || to.write_all(&bytes[..count]).is_err() {
                self.cuts.fetch_add(1, SeqCst);
                _ = from.shutdown(Shutdown::Both);
                break;
            }
            life -= count;
        }
        _ = to.shutdown(Shutdown::Both);
    }
}

#[test]
fn a_dropped_connection_resumes_with_each_command_run_once_until_the_grace_period_ends() {
    if !is_own_process() {
        let folder = credentials();
        return drop(rerun(&[(
            "GPUPROXY_CREDENTIALS",
            folder.path().join("client.pem").to_str().unwrap(),
        )]));
    }
    let server = Server::on_tcp(
        &Path::new(&env::var("GPUPROXY_CREDENTIALS").unwrap()).with_file_name("server.pem"),
    );
    let (link, mut random) = (BadLink::to(&server), fastrand::Rng::with_seed(3));
    let rig = Rig::selected(&link.selector);
    let (mix, ones, sums) = (rig.kernel("mix"), rig.buffer(&[1_u32; 64]), rig.zeros(256));
    for round in 1..=10 {
        let mut bytes = vec![0; random.usize(1..6 << 20)];
        random.fill(&mut bytes);
        let data = rig.buffer(&bytes);
        for _ in 0..3000 {
            rig.queue
                .launch(
                    &mix,
                    [1; 3],
                    &[Arg::buffer(0, &ones), Arg::buffer(1, &sums), Arg::push(&1_u32)],
                )
                .unwrap();
        }
        rig.queue.finish().unwrap();
        rig.assert_holds(&data, &bytes);
        assert_eq!(rig.read::<u32>(&sums), [round * 3000; 64]);
    }
    assert!(link.cuts.load(SeqCst) >= 20);
    server.await_workers(1);
    link.is_down.store(true, SeqCst);
    assert_fails(rig.queue.read(&sums, 0, &mut [0; 4]), DeviceLost, &["open it again"]);
    server.await_workers(0);
}

fn shell(script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).status().unwrap().success(), "{script}");
}

#[test]
fn work_survives_a_link_that_is_cut_and_restored_between_two_network_namespaces() {
    let Ok(client) = env::var("CLIENT_IN_NAMESPACE") else {
        let (folder, test) = (credentials(), thread::current().name().unwrap().to_owned());
        let mut inside = Command::new("unshare");
        inside
            .args(["--map-root-user", "--net"])
            .arg(env::current_exe().unwrap())
            .args([&test, "--exact"]);
        let client = folder.path().join("client.pem");
        let output = inside
            .env("CLIENT_IN_NAMESPACE", &client)
            .env("GPUPROXY_CREDENTIALS", &client)
            .output()
            .unwrap();
        return assert!(
            String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"),
            "{output:?}"
        );
    };
    let start = format!(
        "ip link add name far type veth peer name near netns {}; ip address add 192.0.2.2/24 dev far; ip link set far up
        exec \"$0\" serve --listen 192.0.2.2:7700 --credentials \"$1\"",
        std::process::id()
    );
    let mut command = Command::new("unshare");
    command.args(["--net", "sh", "-ec", &start, env!("CARGO_BIN_EXE_gpuproxy")]);
    let server = Server::start(command.arg(Path::new(&client).with_file_name("server.pem")));
    shell("ip address add 192.0.2.1/24 dev near; ip link set near up");

    let rig = Rig::selected(&server.selector);
    let (mix, ones, sums) = (rig.kernel("mix"), rig.buffer(&[1_u32; 64]), rig.zeros(256));
    let args = [Arg::buffer(0, &ones), Arg::buffer(1, &sums), Arg::push(&1_u32)];
    let launch = || (0..2000).for_each(|_| rig.queue.launch(&mix, [1; 3], &args).unwrap());
    let connections =
        || Command::new("ss").args(["-Htn", "state", "established"]).output().unwrap().stdout;
    launch();
    shell("ip link set near down");
    launch();
    // Until TCP itself has given up.
    eventually(|| connections().is_empty());
    shell("ip link set near up");
    launch();
    assert_eq!(rig.read::<u32>(&sums), [6000; 64]);
    drop((rig, mix, ones, sums));
    server.await_workers(0);
}
