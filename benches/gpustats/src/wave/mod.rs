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

struct Wave {
    width: usize,
    /// The instruction to go on from.
    next: usize,
    vectors: Vec<Lanes>,
    scalars: [u32; 128],
    scc: bool,
    scratch: Vec<u32>,
}

/// The memory that a workgroup's waves share.
struct Shared<'a> {
    groups: &'a mut Groups,
    workgroup: Vec<u32>,
}

/// Runs the `chosen` among a row of `workgroups`, in waves of `width` lanes.
pub fn dispatch(
    code: &[Instruction],
    width: usize,
    workgroups: u32,
    chosen: &[u32],
    groups: &mut Groups,
) -> Vec<Count> {
    let mut counts = vec![Count::default(); code.len()];
    let mut shared = Shared { groups, workgroup: vec![0; WORKGROUP_WORDS] };
    for &workgroup in chosen {
        // A kernel must clear what it needs cleared.
        shared.workgroup.fill(0xdead_beef);
        let first_lanes = (0..WORKGROUP_SIZE).step_by(width);
        let mut waves: Vec<_> =
            first_lanes.map(|lane| Wave::new(width, [workgroup, workgroups], lane)).collect();
        while !waves.is_empty() {
            waves.retain_mut(|wave| wave.run_to_barrier(code, &mut counts, &mut shared));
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

impl Wave {
    /// With the registers that RADV's code starts from. `p_startpgm` in the ACO listing shows them.
    fn new(width: usize, [workgroup, workgroups]: [u32; 2], first_lane: usize) -> Self {
        let (wave, waves) = ((first_lane / width) as u32, (WORKGROUP_SIZE / width) as u32);
        let (mut scalars, mut vectors) = ([0; 128], vec![[0; 64]; 256]);
        scalars[GROUP_ADDRESSES].copy_from_slice(&[0, GROUP_BYTES]);
        scalars[WORKGROUP_COUNT].copy_from_slice(&[workgroups, 1, 1]);
        scalars[WORKGROUP_ID].copy_from_slice(&[workgroup, 0]);
        scalars[WAVE_INFO] = waves | wave << 6 | wave << 20;
        vectors[0] = std::array::from_fn(|lane| (first_lane + lane) as u32);
        let scratch = vec![0; SCRATCH_WORDS * width];
        let mut wave = Self { width, next: 0, vectors, scalars, scc: false, scratch };
        wave.set_exec(u64::MAX >> (64 - width));
        wave
    }

    /// Returns whether it stopped at a barrier, and not at its end.
    fn run_to_barrier(
        &mut self,
        code: &[Instruction],
        counts: &mut [Count],
        shared: &mut Shared<'_>,
    ) -> bool {
        loop {
            let (it, count, exec) = (&code[self.next], &mut counts[self.next], self.mask(EXEC));
            count.waves += 1;
            count.lanes += u64::from(exec.count_ones());
            self.next += 1;
            match it.op {
                Op::End => return false,
                Op::Barrier => return true,
                Op::Branch { target, when } if when(self.scc, exec, self.mask(VCC)) => {
                    self.next = target
                }
                Op::Branch { .. } | Op::Nothing => {}
                Op::Load(space) | Op::Store(space) | Op::Atomic(space, _) => {
                    count.lines += self.access(it, space, exec, shared)
                }
                Op::LoadDescriptor => self.load_descriptors(it),
                Op::ScalarLoad => self.load_scalars(it, shared),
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
