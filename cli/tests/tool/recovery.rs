//! A connection that keeps breaking.

use crate::server::{Server, credentials};
use gpuproxy::Arg;
use gpuproxy::ErrorKind::DeviceLost;
use gpuproxy_tests::{Rig, assert_fails, is_own_process, rerun};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::{env, thread};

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
