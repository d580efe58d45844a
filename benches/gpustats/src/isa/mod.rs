//! The RDNA 2 instructions that planecast's kernels compile to.
//!
//! Any other opcode or modifier is an error, never a guess.

mod decode;
mod opcodes;
mod scalar;
mod vector;

pub use decode::decode;

// The scalar registers that have names.
pub const VCC: usize = 106;
const M0: usize = 124;
pub const EXEC: usize = 126;

/// The part of a register that SDWA selects.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub shift: u32,
    pub mask: u32,
}

impl Field {
    const WHOLE: Self = Self { shift: 0, mask: u32::MAX };

    pub fn place(self, value: u32) -> u32 {
        (value & self.mask) << self.shift
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Vector(usize),
    Scalar(usize),
    Constant(i64),
    Scc,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub place: Place,
    /// Registers in a range such as `v[4:7]`.
    pub len: usize,
    pub field: Field,
    pub abs: bool,
    pub negate: bool,
    /// With DPP, each lane reads the lane whose number differs from its own in these bits.
    pub lane_flip: usize,
}

/// One lane's result from three operands, all as bits.
pub type Alu = fn(u32, u32, u32) -> u32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Buffer,
    Scratch,
    Workgroup,
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Nothing,
    End,
    Barrier,
    Branch {
        target: usize,
        when: fn(scc: bool, exec: u64, vcc: u64) -> bool,
    },
    /// The result, and the new SCC if it is set, from two operands and the old SCC.
    Scalar {
        wide: bool,
        apply: fn(u64, u64, bool) -> (u64, Option<bool>),
    },
    ScalarCompare {
        wide: bool,
        apply: fn(u64, u64) -> bool,
    },
    SaveExec(fn(u64, u64) -> u64),
    LoadDescriptor,
    ScalarLoad,
    /// With `accumulates`, the destination is the third operand.
    Vector {
        apply: Alu,
        accumulates: bool,
    },
    Compare {
        apply: Alu,
        writes_exec: bool,
    },
    Select,
    Carry(fn(u64, u64, u64) -> u64),
    Shift64(fn(u64, u32) -> u64),
    Swap,
    /// Counts the bits of lower lanes in half of a mask, which starts at this lane.
    CountBelow(usize),
    Load(Space),
    Store(Space),
    /// Combines a word of memory with each lane's.
    Atomic(Space, fn(u32, u32) -> u32),
    ReadLane,
    WriteLane,
    ReadFirstLane,
    /// Each lane reads the lane that the selectors pick in the other row of 16.
    PermuteRows,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub operands: Vec<Operand>,
    pub offset: u32,
    /// Where each word lies from the address, if not side by side.
    pub word_offsets: Option<[usize; 2]>,
    /// The result is multiplied by `scale`, clamped to [0, 1] if `clamp`, and put in `field`.
    pub scale: f32,
    pub clamp: bool,
    pub field: Field,
    /// Whether an atomic gives each lane the word that it found.
    pub returns: bool,
    pub text: String,
    /// The basic block, as the listing names it.
    pub block: String,
}
