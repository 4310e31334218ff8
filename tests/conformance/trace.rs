//! What `GPUPROXY_TRACE` writes.

use crate::{MIB, assert_fails};
use gpuproxy::c::*;
use gpuproxy::{BufferDesc, ErrorKind, Event};
use gpuproxy_tests::{Rig, is_own_process, rerun};
use serde_json::Value;
use std::ptr::{null, null_mut};
use std::{env, fs};

const LABEL: &str = "a \"label\",\n\\ with ünïcode";

fn traced_work() {
    let rig = Rig::unshared();
    let (other, double, gate) = (rig.new_queue(), rig.kernel("double"), Event::on_host());
    let data = rig
        .device
        .create_buffer(MIB as u64, &BufferDesc { label: "frame", ..Default::default() })
        .unwrap();
    other.set_trace_name("consumer").unwrap();
    rig.queue.write(&data, 0, &vec![1; MIB]).and_then(|()| rig.queue.wait(&gate)).unwrap();
    rig.queue.set_trace_label(LABEL).unwrap();
    rig.run(&double, 1, &[&data]);
    rig.queue.set_trace_label("").and_then(|()| other.wait(&rig.queue.record()?)).unwrap();
    let mut first = [0; 4];
    other
        .copy(&data, 64, &data, 0, 4)
        .and_then(|()| gate.signal(Ok(())))
        .and_then(|()| other.read(&data, 64, &mut first))
        .unwrap();
    assert_eq!(first, [2; 4]);
    assert!(other.record().unwrap().times().is_none());

    let (mut device, mut queue) = (null_mut(), null_mut());
    // SAFETY: each pointer is NULL or a variable's.
    let statuses = unsafe {
        [
            gp_device_open(null(), &mut device),
            gp_queue_create(device, null(), &mut queue),
            gp_trace_name(queue, c"from C".as_ptr()),
        ]
    };
    assert_eq!(statuses, [GP_OK; 3]);
    [queue.cast(), device.cast()].into_iter().for_each(|handle| gp_release(handle));
    // The trace has all that was waited for, with no release.
    std::mem::forget((rig, other, data));
}

#[test]
fn a_trace_has_calls_commands_paths_labels_and_dependencies() {
    if is_own_process() {
        return traced_work();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("A trace.json");
    fs::write(&path, "x".repeat(MIB)).unwrap();
    rerun(&[("GPUPROXY_TRACE", &format!(" \"{}\"\r", path.display()))]);
    let records: Vec<Value> = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let find = |key: &str, value: &str, name: &str| {
        let found = records
            .iter()
            .find(|it| it[key] == value && (it["name"] == name || it["args"]["name"] == name));
        found.unwrap_or_else(|| panic!("no {value} {name:?} in {records:#?}"))
    };
    for call in
        ["open a device", "launch", "read", "gp_device_open", "gp_queue_create", "gp_release"]
    {
        find("cat", "call", call);
    }
    let commands = ["write", LABEL, "copy", "read"].map(|name| find("cat", "command", name));
    let time = |record: &Value, key: &str| record[key].as_f64().unwrap();
    for pair in commands.windows(2) {
        assert!(time(pair[0], "ts") + time(pair[0], "dur") <= time(pair[1], "ts"), "{pair:#?}");
    }
    let [write, launch, copy, read] = commands;
    assert!(
        time(launch, "dur") > 0.0
            && launch["args"]["writes"].as_str().unwrap().contains("\"frame\"")
    );
    assert!(write["args"]["path"].is_string() && read["args"]["path"].is_string());
    assert!(find("ph", "M", "consumer")["tid"] == copy["tid"] && copy["tid"] != launch["tid"]);
    find("ph", "M", "from C");
    let [from, to] = ["s", "f"].map(|phase| find("ph", phase, "event"));
    assert_eq!(
        [&from["id"], &from["tid"], &from["ts"]],
        [&to["id"], &launch["tid"], &launch["ts"]]
    );
    assert_eq!([&to["tid"], &to["ts"]], [&copy["tid"], &copy["ts"]]);
}

#[test]
fn a_second_process_gets_a_file_of_its_own() {
    let (folder, rank) = (tempfile::tempdir().unwrap(), env::var("RANK").unwrap_or_default());
    let path = folder.path().join("trace");
    if rank.is_empty() {
        rerun(&[("RANK", "0"), ("GPUPROXY_TRACE", path.to_str().unwrap())]);
        let parse = |file: fs::DirEntry| {
            serde_json::from_slice::<Vec<Value>>(&fs::read(file.path()).unwrap()).unwrap()
        };
        assert_eq!(
            fs::read_dir(&folder)
                .unwrap()
                .flatten()
                .map(parse)
                .filter(|records| records.len() > 2)
                .count(),
            2
        );
    } else if let (_rig, "0") = (Rig::unshared(), rank.as_str()) {
        rerun(&[("RANK", "1")]);
    }
}

#[test]
fn a_trace_that_cannot_be_written_is_refused() {
    if is_own_process() {
        return assert_fails(gpuproxy::open(None), ErrorKind::Io, &["GPUPROXY_TRACE", "absent"]);
    }
    rerun(&[(
        "GPUPROXY_TRACE",
        tempfile::tempdir().unwrap().path().join("absent/trace").to_str().unwrap(),
    )]);
}
