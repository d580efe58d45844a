//! The instructions that touch only registers.

use super::{Wave, active, register};
use crate::isa::{Instruction, Op, Place};

impl Wave {
    pub(super) fn compute(&mut self, it: &Instruction, exec: u64) {
        let (operands, to, wave64) = (&it.operands[..], &it.operands[0], self.width == 64);
        match it.op {
            Op::Scalar { wide, apply } => {
                let [a, b] = [1, 2].map(|i| operands.get(i).map_or(0, |it| self.scalar(it, wide)));
                let (value, scc) = apply(a, b, self.scc);
                self.scc = scc.unwrap_or(self.scc);
                // Some take 64 bits and give 32.
                self.set_scalar(to, value, to.len == 2);
            }
            Op::ScalarCompare { wide, apply } => {
                self.scc = apply(self.scalar(to, wide), self.scalar(&operands[1], wide));
            }
            Op::SaveExec(apply) => {
                let new = apply(self.scalar(&operands[1], wave64), exec);
                self.set_scalar(to, exec, wave64);
                self.set_exec(new);
                self.scc = new != 0;
            }
            Op::Vector { apply, accumulates } => {
                let [a, b, c] =
                    [1, 2, if accumulates { 0 } else { 3 }].map(|i| self.lanes(operands.get(i)));
                for lane in active(exec) {
                    let mut value = apply(a[lane], b[lane], c[lane]);
                    if it.scale != 1.0 || it.clamp {
                        let scaled = f32::from_bits(value) * it.scale;
                        value = if it.clamp { scaled.clamp(0.0, 1.0) } else { scaled }.to_bits();
                    }
                    self.vectors[register(to)][lane] = it.field.place(value);
                }
            }
            Op::Compare { apply, .. } => {
                let [a, b] = [1, 2].map(|i| self.lanes(operands.get(i)));
                let bits = active(exec).map(|lane| u64::from(apply(a[lane], b[lane], 0)) << lane);
                self.set_scalar(to, bits.sum(), wave64);
            }
            Op::Select => {
                let sides = [1, 2].map(|i| self.lanes(operands.get(i)));
                let mask = self.scalar(&operands[3], wave64);
                for lane in active(exec) {
                    let value = sides[(mask >> lane) as usize & 1][lane];
                    self.vectors[register(to)][lane] = it.field.place(value);
                }
            }
            Op::Carry(apply) => {
                let [a, b] = [2, 3].map(|i| self.lanes(operands.get(i)));
                let (carries, mut out) = (operands.get(4).map_or(0, |c| self.scalar(c, wave64)), 0);
                for lane in active(exec) {
                    let value = apply(a[lane].into(), b[lane].into(), (carries >> lane) & 1);
                    self.vectors[register(to)][lane] = value as u32;
                    out |= ((value >> 32) & 1) << lane;
                }
                self.set_scalar(&operands[1], out, wave64);
            }
            Op::Shift64(apply) => {
                let by = self.lanes(operands.get(1));
                for lane in active(exec) {
                    let value = match operands[2].place {
                        Place::Vector(v) => {
                            u64::from(self.vectors[v][lane])
                                | u64::from(self.vectors[v + 1][lane]) << 32
                        }
                        _ => self.scalar(&operands[2], true),
                    };
                    let value = apply(value, by[lane]);
                    self.vectors[register(to)][lane] = value as u32;
                    self.vectors[register(to) + 1][lane] = (value >> 32) as u32;
                }
            }
            Op::CountBelow(first) => {
                let [mask, base] = [1, 2].map(|i| self.lanes(operands.get(i)));
                for lane in active(exec) {
                    let below = (((1u64 << lane) - 1) >> first) as u32;
                    self.vectors[register(to)][lane] =
                        (mask[lane] & below).count_ones() + base[lane];
                }
            }
            Op::ReadLane => {
                let lane = self.scalar(&operands[2], false) as usize;
                self.set_scalar(to, self.lanes(operands.get(1))[lane].into(), false);
            }
            Op::WriteLane => {
                let [value, lane] = [1, 2].map(|i| self.scalar(&operands[i], false));
                self.vectors[register(to)][lane as usize] = value as u32;
            }
            Op::ReadFirstLane => {
                let lane = active(exec).next().unwrap_or(0);
                self.set_scalar(to, self.lanes(operands.get(1))[lane].into(), false);
            }
            Op::PermuteRows => {
                let values = self.lanes(operands.get(1));
                let selectors =
                    self.scalar(&operands[2], false) | self.scalar(&operands[3], false) << 32;
                for lane in active(exec) {
                    let picked = (selectors >> (4 * (lane % 16))) as usize % 16;
                    self.vectors[register(to)][lane] = values[((lane & !15) ^ 16) + picked];
                }
            }
            Op::Swap => {
                let (a, b) = (register(to), register(&operands[1]));
                for lane in active(exec) {
                    (self.vectors[a][lane], self.vectors[b][lane]) =
                        (self.vectors[b][lane], self.vectors[a][lane]);
                }
            }
            _ => unreachable!("`run` has the rest"),
        }
    }
}
