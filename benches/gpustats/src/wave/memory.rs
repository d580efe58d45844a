//! The instructions that touch memory.
//!
//! A buffer's descriptor is just its index, `group * BINDINGS + binding`.

use super::{Shared, Wave, active, register};
use crate::driver::BINDINGS;
use crate::isa::{Instruction, Op, Space};

const LINE_BYTES: usize = 128;
const DESCRIPTOR_BYTES: u32 = 16;
/// The distance from one group's descriptors to the next one's.
pub const GROUP_BYTES: u32 = BINDINGS as u32 * DESCRIPTOR_BYTES;

impl Wave {
    pub(super) fn load_descriptors(&mut self, it: &Instruction) {
        let (to, first) = (&it.operands[0], self.scalar(&it.operands[1], false) as u32);
        let address = first + self.scalar(&it.operands[2], false) as u32 + it.offset;
        for i in 0..to.len {
            self.scalars[register(to) + i] = (address + 4 * i as u32) / DESCRIPTOR_BYTES;
        }
    }

    pub(super) fn load_scalars(&mut self, it: &Instruction, shared: &Shared<'_>) {
        let (to, index) = (&it.operands[0], self.scalar(&it.operands[1], false) as usize);
        let buffer = &shared.groups[index / BINDINGS][index % BINDINGS];
        let first = (self.scalar(&it.operands[2], false) as usize + it.offset as usize) / 4;
        for i in 0..to.len {
            self.scalars[register(to) + i] = buffer.get(first + i).copied().unwrap_or(0);
        }
    }

    /// A vector load, store or atomic. Returns the cache lines that it touched.
    pub(super) fn access(
        &mut self,
        it: &Instruction,
        space: Space,
        exec: u64,
        shared: &mut Shared<'_>,
    ) -> u64 {
        let (operands, loads) = (&it.operands[..], matches!(it.op, Op::Load(_)));
        // An atomic in workgroup memory names a register of its own for what it returns.
        let returned = (space == Space::Workgroup && it.returns).then(|| register(&operands[0]));
        let (data, address) = match (loads, space) {
            (true, _) | (_, Space::Buffer) => (&operands[0], self.lanes(operands.get(1))),
            _ if returned.is_some() => (&operands[2], self.lanes(operands.get(1))),
            _ => (&operands[1], self.lanes(operands.first())),
        };
        let base = match space {
            Space::Buffer => self.scalar(&operands[3], false),
            Space::Scratch => self.scalar(&operands[2], false),
            Space::Workgroup => 0,
        };
        let memory = match space {
            Space::Buffer => {
                let index = self.scalar(&operands[2], false) as usize;
                &mut shared.groups[index / BINDINGS][index % BINDINGS]
            }
            Space::Scratch => &mut self.scratch,
            Space::Workgroup => &mut shared.workgroup,
        };
        let mut lines = Vec::new();
        for lane in active(exec) {
            let first =
                address[lane].wrapping_add(base as u32).wrapping_add(it.offset) as usize / 4;
            for i in 0..data.len {
                // Scratch interleaves the lanes' words.
                let word = if space == Space::Scratch {
                    (first + i) * self.width + lane
                } else {
                    first + it.word_offsets.map_or(i, |offsets| offsets[i])
                };
                let value = &mut self.vectors[register(data) + i][lane];
                // Out of bounds, a robust buffer gives 0 and drops writes.
                match (it.op, memory.get_mut(word)) {
                    (Op::Load(_), stored) => *value = stored.map_or(0, |stored| *stored),
                    (Op::Atomic(_, combine), Some(stored)) => {
                        let old = std::mem::replace(stored, combine(*stored, *value));
                        if it.returns {
                            self.vectors[returned.unwrap_or(register(data))][lane] = old;
                        }
                    }
                    (_, Some(stored)) => *stored = *value,
                    (_, None) => {}
                }
                lines.push(word * 4 / LINE_BYTES);
            }
        }
        lines.sort_unstable();
        lines.dedup();
        if space == Space::Workgroup { 0 } else { lines.len() as u64 }
    }
}
