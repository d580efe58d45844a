//! Runs machine code one wave at a time, and counts what it does. There is no clock and no cache.

mod compute;
mod memory;

use std::ops::Range;

use memory::GROUP_BYTES;
use planecast::_gpustats::{Groups, WORKGROUP_SIZE};

use crate::isa::{EXEC, Field, Instruction, Op, Operand, Place, VCC};

/// Words of scratch for one lane, and of memory for one workgroup.
const SCRATCH_WORDS: usize = 1024;
const WORKGROUP_WORDS: usize = 16384;

// The scalar registers that hold a kernel's arguments.
const GROUP_ADDRESSES: Range<usize> = 2..4;
const WORKGROUP_COUNT: Range<usize> = 4..7;
const WORKGROUP_ID: Range<usize> = 7..9;
/// The waves in the workgroup, and this one's number in both places where Mesa may look for it.
const WAVE_INFO: usize = 9;

/// For one instruction, over a whole dispatch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count {
    pub waves: u64,
    pub lanes: u64,
    /// The distinct cache lines that each execution touched, added up.
    pub lines: u64,
}

type Lanes = [u32; 64];

struct Wave<'a> {
    width: usize,
    vectors: Vec<Lanes>,
    scalars: [u32; 128],
    scc: bool,
    groups: &'a mut Groups,
    scratch: Vec<u32>,
    workgroup: Vec<u32>,
}

/// Runs the `chosen` among a row of `workgroups`, in waves of `width` lanes.
///
/// Each wave runs to its end before the next starts, so no answer may depend on a barrier.
pub fn dispatch(
    code: &[Instruction],
    width: usize,
    workgroups: u32,
    chosen: &[u32],
    groups: &mut Groups,
) -> Vec<Count> {
    let mut counts = vec![Count::default(); code.len()];
    let mut wave = Wave {
        width,
        vectors: vec![[0; 64]; 256],
        scalars: [0; 128],
        scc: false,
        groups,
        scratch: vec![0; SCRATCH_WORDS * width],
        workgroup: vec![0; WORKGROUP_WORDS],
    };
    for &workgroup in chosen {
        for first_lane in (0..WORKGROUP_SIZE).step_by(width) {
            wave.start(workgroup, workgroups, first_lane);
            wave.run(code, &mut counts);
        }
    }
    counts
}

fn active(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

fn register(operand: &Operand) -> usize {
    match operand.place {
        Place::Vector(index) | Place::Scalar(index) => index,
        _ => panic!("{operand:?} is not a register"),
    }
}

impl Wave<'_> {
    /// Sets the registers that RADV's code starts from. `p_startpgm` in the ACO listing shows them.
    fn start(&mut self, workgroup: u32, workgroups: u32, first_lane: usize) {
        let (wave, waves) =
            ((first_lane / self.width) as u32, (WORKGROUP_SIZE / self.width) as u32);
        self.scalars[GROUP_ADDRESSES].copy_from_slice(&[0, GROUP_BYTES]);
        self.scalars[WORKGROUP_COUNT].copy_from_slice(&[workgroups, 1, 1]);
        self.scalars[WORKGROUP_ID].copy_from_slice(&[workgroup, 0]);
        self.scalars[WAVE_INFO] = waves | wave << 6 | wave << 20;
        let local_x = std::array::from_fn(|lane| (first_lane + lane) as u32);
        self.vectors[..3].copy_from_slice(&[local_x, [0; 64], [0; 64]]);
        self.set_exec(u64::MAX >> (64 - self.width));
    }

    fn run(&mut self, code: &[Instruction], counts: &mut [Count]) {
        let mut next = 0;
        loop {
            let (it, count, exec) = (&code[next], &mut counts[next], self.mask(EXEC));
            count.waves += 1;
            count.lanes += u64::from(exec.count_ones());
            next += 1;
            match it.op {
                Op::End => return,
                Op::Branch { target, when } if when(self.scc, exec, self.mask(VCC)) => {
                    next = target
                }
                Op::Branch { .. } | Op::Nothing => {}
                Op::Load(space) | Op::Store(space) | Op::Atomic(space, _) => {
                    count.lines += self.access(it, space, exec)
                }
                Op::LoadDescriptor => self.load_descriptors(it),
                Op::ScalarLoad => self.load_scalars(it),
                _ => self.compute(it, exec),
            }
        }
    }

    fn set_exec(&mut self, mask: u64) {
        self.scalars[EXEC..].copy_from_slice(&[mask as u32, (mask >> 32) as u32]);
    }

    fn mask(&self, first: usize) -> u64 {
        let high = if self.width == 64 { self.scalars[first + 1] } else { 0 };
        u64::from(self.scalars[first]) | u64::from(high) << 32
    }

    fn scalar(&self, operand: &Operand, wide: bool) -> u64 {
        match operand.place {
            Place::Scalar(s) if wide => {
                u64::from(self.scalars[s]) | u64::from(self.scalars[s + 1]) << 32
            }
            Place::Scalar(s) => self.scalars[s].into(),
            Place::Constant(value) if wide => value as u64,
            Place::Constant(value) => (value as u32).into(),
            Place::Scc => self.scc.into(),
            Place::Vector(_) => panic!("{operand:?} is not scalar"),
        }
    }

    fn set_scalar(&mut self, to: &Operand, value: u64, wide: bool) {
        if let Place::Scalar(s) = to.place {
            self.scalars[s] = value as u32;
            if wide {
                self.scalars[s + 1] = (value >> 32) as u32;
            }
        }
    }

    fn lanes(&self, operand: Option<&Operand>) -> Lanes {
        let Some(operand) = operand else { return [0; 64] };
        let values = match operand.place {
            Place::Vector(v) => self.vectors[v],
            _ => [self.scalar(operand, false) as u32; 64],
        };
        let Field { shift, mask } = operand.field;
        let (mask, sign) =
            (mask & !(u32::from(operand.abs) << 31), u32::from(operand.negate) << 31);
        std::array::from_fn(|lane| ((values[lane ^ operand.lane_flip] >> shift) & mask) ^ sign)
    }
}
