//! The counts of an emulated dispatch, summed up as a row of `run` or spelled out as a profile.

use std::fmt;
use std::ops::Range;

use crate::isa::{Instruction, Op, Space};
use crate::wave::Count;

/// Only the integer arithmetic counts leading zeros this often in one block.
const EXACT_BIT_SCANS: usize = 4;

/// What each instruction of a kernel did for a number of rays.
pub struct Profile<'a> {
    pub code: &'a [Instruction],
    pub counts: &'a [Count],
    pub width: usize,
    pub rays: usize,
}

/// Means for each ray. A wave's instructions are charged to all its rays, since all wait for them.
#[derive(Default)]
pub struct Figures {
    pub vector: f64,
    scalar: f64,
    /// The vector instructions that the ray's own lane took part in.
    vector_at_work: f64,
    vector_in_nodes: f64,
    vector_in_exact: f64,
    exact_entries: f64,
    bytes_loaded: f64,
    buffer_lines: f64,
    pub scratch_lines: f64,
    /// Those on buffers, for which the invocations that share a word take turns.
    pub atomics: f64,
    workgroup_accesses: f64,
}

impl Profile<'_> {
    pub fn figures(&self, node_loop: Range<usize>) -> Figures {
        let exact = self.exact_blocks();
        let mut sums = Figures::default();
        for (index, (it, count)) in self.code.iter().zip(self.counts).enumerate() {
            let [issued, lanes, lines] = self.per_ray(count);
            if it.text.starts_with("v_") {
                sums.vector += issued;
                sums.vector_at_work += lanes;
                if node_loop.contains(&index) {
                    sums.vector_in_nodes += issued;
                }
                if exact.iter().any(|block| block.contains(&index)) {
                    sums.vector_in_exact += issued;
                }
            } else if it.text.starts_with("s_") && !matches!(it.op, Op::Nothing) {
                sums.scalar += issued;
            }
            if exact.first().is_some_and(|block| block.start == index) {
                sums.exact_entries += lanes;
            }
            if let Op::Load(space) | Op::Store(space) = it.op {
                match space {
                    Space::Buffer => sums.buffer_lines += lines,
                    Space::Scratch => sums.scratch_lines += lines,
                    Space::Workgroup => sums.workgroup_accesses += issued,
                }
            }
            if let Op::Atomic(Space::Buffer, _) = it.op {
                sums.atomics += lanes;
            }
            if let Op::Load(Space::Buffer) = it.op {
                sums.bytes_loaded += lanes * (it.operands[0].len * size_of::<u32>()) as f64;
            }
        }
        sums
    }

    /// The lines of each block that belongs to the integer arithmetic.
    fn exact_blocks(&self) -> Vec<Range<usize>> {
        let (mut blocks, mut start) = (Vec::new(), 0);
        for block in self.code.chunk_by(|a, b| a.block == b.block) {
            if block.iter().filter(|it| it.text.starts_with("v_ffbh")).count() >= EXACT_BIT_SCANS {
                blocks.push(start..start + block.len());
            }
            start += block.len();
        }
        blocks
    }

    /// How often a ray's wave ran an instruction, how often the ray took part, and its cache lines.
    fn per_ray(&self, count: &Count) -> [f64; 3] {
        [count.waves * self.width as u64, count.lanes, count.lines]
            .map(|sum| sum as f64 / self.rays as f64)
    }
}

impl fmt::Display for Profile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.code.iter().zip(self.counts).try_for_each(|(it, count)| {
            let [issued, lanes, _] = self.per_ray(count);
            writeln!(f, "{issued:8.2} {lanes:8.3} {:6} {}", it.block, it.text)
        })
    }
}

impl Figures {
    pub const TITLES: &str = " vector  scalar  lanes  in-nodes  in-exact  exact/ray  bytes  lines  scratch    lds  atomics";
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |part: f64| 100.0 * part / self.vector;
        write!(
            f,
            "{:7.0} {:7.0} {:5.0}% {:8.0}% {:8.0}% {:10.3} {:6.0} {:6.1} {:8.1} {:6.0} {:8.3}",
            self.vector,
            self.scalar,
            percent(self.vector_at_work),
            percent(self.vector_in_nodes),
            percent(self.vector_in_exact),
            self.exact_entries,
            self.bytes_loaded,
            self.buffer_lines,
            self.scratch_lines,
            self.workgroup_accesses,
            self.atomics,
        )
    }
}
