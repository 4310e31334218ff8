//! A client and its servers, each in a network namespace of its own, joined by virtual cables.

use crate::eventually;
use crate::server::{Server, assert_works, credentials};
use gpuproxy::ErrorKind::{DeviceLost, Timeout};
use gpuproxy::{Arg, Buffer, Kernel};
use gpuproxy_tests::{Rig, assert_fails, rerun_under, start_again};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

const MIB: u64 = 1 << 20;

/// True in the test's own process, in a namespace that reaches nothing.
fn is_isolated() -> bool {
    if gpuproxy_tests::is_own_process() {
        return true;
    }
    let folder = credentials();
    let client = folder.path().join("client.pem");
    rerun_under(
        &["unshare", "--map-root-user", "--net"],
        &[("GPUPROXY_CREDENTIALS", client.to_str().unwrap())],
    );
    false
}

fn shell(script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).status().unwrap().success(), "{script}");
}

fn shell_at(server: &Server, script: &str) {
    shell(&format!("nsenter --net --target {} sh -ec '{script}'", server.process.id()));
}

/// A server at 192.0.2.`number`, on the cable `near<number>` from the client, which is 192.0.2.100.
fn machine(number: u8, options: &str) -> Server {
    let start = format!(
        "echo 0 | tee /proc/sys/net/ipv4/conf/*/rp_filter >/dev/null
        ip link add name far type veth peer name near{number} netns {}
        ip address add 192.0.2.{number} peer 192.0.2.100 dev far; ip link set far up
        exec \"$0\" serve --listen 192.0.2.{number}:7700 --credentials \"$1\" {options}",
        std::process::id()
    );
    let credentials =
        Path::new(&env::var("GPUPROXY_CREDENTIALS").unwrap()).with_file_name("server.pem");
    let mut command = Command::new("unshare");
    let server = Server::start(
        command
            .args(["--net", "sh", "-ec", &start, env!("CARGO_BIN_EXE_gpuproxy")])
            .arg(credentials),
    );
    shell(&format!(
        "ip address add 192.0.2.100 peer 192.0.2.{number} dev near{number}; ip link set near{number} up"
    ));
    server
}

/// With a cable `across` between them.
fn two_machines(options: [&str; 2]) -> [Server; 2] {
    let servers = [machine(1, options[0]), machine(2, options[1])];
    shell_at(
        &servers[0],
        &format!(
            "ip link add name across type veth peer name across netns {}",
            servers[1].process.id()
        ),
    );
    for (server, own, other) in [(&servers[0], 1, 2), (&servers[1], 2, 1)] {
        shell_at(
            server,
            &format!(
                "ip address add 192.0.2.{own} peer 192.0.2.{other} dev across; ip link set across up"
            ),
        );
    }
    servers
}

/// Both ways, over those of a process's cables whose names start so.
fn bytes_carried(process: u32, cable: &str) -> u64 {
    let table = fs::read_to_string(format!("/proc/{process}/net/dev")).unwrap();
    let rows = table.lines().filter_map(|line| line.trim().strip_prefix(cable)?.split_once(':'));
    rows.flat_map(|(_, counts)| counts.split_whitespace().step_by(8))
        .map(|it| it.parse::<u64>().unwrap())
        .sum()
}

/// Counts its own launches.
struct Counter {
    mix: Kernel,
    ones: Buffer,
    sums: Buffer,
    rig: Rig,
}

impl Counter {
    fn on(server: &Server) -> Self {
        let rig = Rig::selected(&server.selector);
        Self { mix: rig.kernel("mix"), ones: rig.buffer(&[1_u32; 64]), sums: rig.zeros(256), rig }
    }

    fn launch(&self, count: u32) {
        let args = [Arg::buffer(0, &self.ones), Arg::buffer(1, &self.sums), Arg::push(&1_u32)];
        (0..count).for_each(|_| self.rig.queue.launch(&self.mix, [1; 3], &args).unwrap());
    }

    /// Through another queue, so it shows only what has reached the server.
    fn count(&self) -> u32 {
        let mut first = [0; 4];
        self.rig.new_queue().read(&self.sums, 0, &mut first).unwrap();
        u32::from_ne_bytes(first)
    }
}

#[test]
fn work_survives_a_link_that_is_cut_and_restored() {
    if !is_isolated() {
        return;
    }
    let server = machine(1, "");
    let counter = Counter::on(&server);
    let connections =
        || Command::new("ss").args(["-Htn", "state", "established"]).output().unwrap().stdout;
    counter.launch(2000);
    shell("ip link set near1 down");
    counter.launch(2000);
    // Until TCP itself has given up.
    eventually(|| connections().is_empty());
    shell("ip link set near1 up");
    counter.launch(2000);
    assert_eq!(counter.rig.read::<u32>(&counter.sums), [6000; 64]);
    drop(counter);
    server.await_workers(0);
}

#[test]
fn a_buffer_goes_straight_to_a_server_that_trusts_its_holder_and_otherwise_through_the_client() {
    if !is_isolated() {
        return;
    }
    // Nothing is at the first address.
    let servers = two_machines(["", "--peer 192.0.2.1:7701 --peer ' Remote://192.0.2.1:7700/'"]);
    let carried = || {
        [(std::process::id(), "near"), (servers[0].process.id(), "across")]
            .map(|(at, cable)| bytes_carried(at, cable) / (16 * MIB))
    };
    let (home, mut words) =
        (Rig::selected(&servers[0].selector), Vec::from_iter(0..4 * MIB as u32 + 3));
    let (data, threads) = (home.buffer(&words), || {
        fs::read_dir(servers[0].await_workers(1)[0].join("task")).unwrap().count()
    });
    home.queue.finish().unwrap();
    let away = Rig::selected(&servers[1].selector);
    assert_eq!(carried(), [1, 0]);

    away.run(&away.kernel("double"), 1, &[&data]);
    away.queue.finish().unwrap();
    assert_eq!(carried(), [1, 1]);
    home.queue.fill(&data, 0, 4, &[9]).and_then(|()| home.queue.finish()).unwrap();
    assert_eq!(carried(), [3, 1]);
    let read = home.read::<u32>(&data);
    let doubled =
        read.iter().zip(&words).skip(1).take_while(|(read, word)| **read == 2 * **word).count();
    words[1..=doubled].iter_mut().for_each(|word| *word *= 2);
    words[0] = 0x0909_0909;
    assert!(doubled >= 3 && read == words);

    let with_guest = threads();
    drop(away);
    servers[1].await_workers(0);
    eventually(|| threads() <= with_guest - 2);
}

#[test]
fn a_replica_that_came_from_a_peer_is_a_source_for_others() {
    if !is_isolated() {
        return;
    }
    let servers = two_machines(["", "--peer 192.0.2.1:7700"]);
    let (local, [writer, reader]) =
        (Rig::unshared(), servers.each_ref().map(|it| Rig::selected(&it.selector)));
    let data = local.zeros(4);
    writer.queue.fill(&data, 0, 4, &[7]).and_then(|()| writer.queue.finish()).unwrap();
    reader.assert_holds(&data, &[7; 4]);
    drop(writer);
    local.assert_holds(&data, &[7; 4]);
}

#[test]
fn a_completion_goes_straight_to_the_other_server_and_a_loss_drops_what_waited() {
    if !is_isolated() {
        return;
    }
    let [first, second] = two_machines(["--peer 192.0.2.2:7700", "--peer 192.0.2.1:7700"]);
    let (before, after) = (Counter::on(&first), Counter::on(&second));
    let chain = || {
        before.launch(1);
        let event = before.rig.queue.record().unwrap();
        after.rig.queue.wait(&event).unwrap();
        after.launch(10);
        event
    };

    // The client cannot hear the first server.
    before.rig.queue.finish().unwrap();
    shell_at(
        &first,
        "ip route add blackhole 192.0.2.100/32 table 7; ip rule add to 192.0.2.100 table 7",
    );
    let event = chain();
    assert_eq!(after.count(), 10);
    assert_fails(event.wait(Some(Duration::ZERO)), Timeout, &[]);
    shell_at(&first, "ip rule del to 192.0.2.100 table 7");
    after.rig.queue.finish().unwrap();

    // The servers cannot hear each other.
    shell_at(&first, "ip link set across down");
    chain();
    assert_eq!(after.count(), 20);
    shell_at(&first, "ip link set across up");

    // The first server never gets its launch, which holds up only what depends on it.
    shell("ip link set near1 down");
    chain();
    let (other, free) = (after.rig.new_queue(), after.rig.zeros(4));
    other.fill(&free, 0, 4, &[1]).and_then(|()| other.read(&free, 0, &mut [0; 4])).unwrap();
    shell(&format!("kill -9 {}", first.await_workers(1)[0].file_name().unwrap().display()));
    first.await_workers(0);
    shell("ip link set near1 up");
    assert_fails(after.rig.queue.finish(), DeviceLost, &["192.0.2.1"]);
    assert_eq!(after.count(), 20);
    assert_works(&after.rig);
}

#[test]
fn a_client_that_is_killed_with_commands_held_on_a_peers_event_leaves_no_worker() {
    if let Ok(selectors) = env::var("DOOMED_CLIENT_OF") {
        let rigs = Vec::from_iter(selectors.split(' ').map(Rig::selected));
        let [early, late] = [0, 1].map(|at| rigs[at].buffer(&[1_u32]));
        // The first server never gets its command, so the second holds its own.
        shell("ip link set near1 down");
        rigs[0].queue.fill(&early, 0, 4, &[2]).unwrap();
        rigs[1].queue.wait(&rigs[0].queue.record().unwrap()).unwrap();
        rigs[1].queue.fill(&late, 0, 4, &[3]).unwrap();
        assert_fails(
            rigs[1].queue.record().unwrap().wait(Some(Duration::from_millis(50))),
            Timeout,
            &[],
        );
        println!("\nheld");
        return rigs[1].queue.finish().unwrap();
    } else if !is_isolated() {
        return;
    }
    let servers =
        two_machines(["--peer 192.0.2.2:7700 --grace 1", "--peer 192.0.2.1:7700 --grace 1"]);
    let survivor = Rig::selected(&servers[1].selector);
    let both = format!("{} {}", servers[0].selector, servers[1].selector);
    let mut client = start_again(&[("DOOMED_CLIENT_OF", &both)]);
    assert!(
        BufReader::new(client.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "held")
    );
    servers[1].await_workers(2);
    client.kill().and_then(|()| client.wait()).unwrap();
    servers[1].await_workers(1);
    assert_works(&survivor);
}
