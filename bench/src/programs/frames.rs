//! Streams frames through a filter: an upload, three kernels and a download for each.

use crate::host::random_memory;
use crate::kernels::{INVERT, SMOOTH_COLUMNS, SMOOTH_ROWS};
use crate::peer::{Buffer, Prepared, Stream, Terms};
use crate::row::{Amount, Row, Scale, Trial};
use crate::transfers::Host;
use anyhow::{Result, ensure};

/// How many frames the host holds, each way: together, far more than its cache does.
const HELD: usize = 6;

/// A stream with its own buffers.
struct Pipeline {
    stream: Stream,
    input: Buffer,
    output: Buffer,
    launches: Vec<Prepared>,
}

impl Pipeline {
    fn new(trial: &mut Trial, stream: Stream, [width, height]: [usize; 2]) -> Result<Self> {
        let buffers = (0..4).map(|_| trial.room(width * height * 4)).collect::<Result<Vec<_>>>()?;
        let (groups, mut launches) = ([width as u32 / 256, height as u32], Vec::new());
        for (kernel, pair) in [INVERT, SMOOTH_ROWS, SMOOTH_COLUMNS].iter().zip(buffers.windows(2)) {
            launches.extend(trial.peer.prepare(kernel, groups, &[vec![pair[1], pair[0]]])?);
        }
        Ok(Self { stream, input: buffers[0], output: buffers[3], launches })
    }
}

/// What the kernels make of one byte.
fn filtered(frame: &[u8], row: usize, at: usize) -> u8 {
    let inverted = |at: usize| if at % 4 == 3 { frame[at] } else { !frame[at] };
    let smooth =
        |at: usize| inverted(at).midpoint(inverted(if at % row < 4 { at } else { at - 4 }));
    smooth(at).midpoint(smooth(at.checked_sub(row).unwrap_or(at)))
}

pub fn rows(scale: Scale) -> [Row; 2] {
    let size @ [width, height] = if scale.smoke { [512, 160] } else { [3840, 2160] };
    let (bytes, count) = (width * height * 4, if scale.smoke { HELD } else { 3 * HELD });
    [("", Host::Malloc), (", pinned", Host::Pinned)].map(|(suffix, host)| {
        let name = format!("program: each 4K frame through a filter{suffix}");
        Row::new(name, Amount::Operations(count), move |trial| {
            let [mut originals, mut results] = [14, 15].map(|it| random_memory(HELD * bytes, it));
            let inputs = host.memory(trial.peer, &mut originals)?;
            let outputs = host.memory(trial.peer, &mut results)?;
            let mut pipelines = vec![Pipeline::new(trial, Stream(0), size)?];
            for _ in 1..trial.peer.streams_for_overlap() {
                let stream = trial.stream(Terms::default())?;
                pipelines.push(Pipeline::new(trial, stream, size)?);
            }
            let (time, _) = trial.time(|peer| {
                for (index, pipeline) in pipelines.iter().cycle().take(count).enumerate() {
                    let frame = index % HELD * bytes..(index % HELD + 1) * bytes;
                    peer.select(pipeline.stream);
                    peer.start_write(pipeline.input, 0, &inputs[frame.clone()])?;
                    peer.launch(&pipeline.launches)?;
                    peer.start_read(pipeline.output, 0, &mut outputs[frame])?;
                }
                pipelines.iter().try_for_each(|pipeline| {
                    peer.select(pipeline.stream);
                    peer.finish()
                })
            })?;
            let is_right = |(input, output): (&[u8], &[u8])| {
                (0..bytes).step_by(61).all(|at| output[at] == filtered(input, width * 4, at))
            };
            ensure!(inputs.chunks(bytes).zip(outputs.chunks(bytes)).all(is_right), "a wrong frame");
            Ok(time)
        })
    })
}
