//! Gives a module's minima and maxima the form that they have on x86.
//!
//! WebAssembly's own must spread NaN, which takes x86 eight instructions in place of one. And for
//! `f32::min` and its kin, LLVM calls a library function that branches. A traversal is mostly these, but
//! neither rustc nor fearless_simd has a setting for them. Each is replaced by a call to a small
//! function, which wasm-opt inlines.

use walrus::ir::{
    BinaryOp, Binop, Call, Instr, InstrLocId, UnaryOp, VisitorMut, dfs_pre_order_mut,
};
use walrus::{FunctionBuilder, FunctionId, Module, ValType};

pub fn quicken(module: &mut Module) {
    let mut replacer = Replacer {
        vectors: [BinaryOp::F32x4PMin, BinaryOp::F32x4PMax].map(|op| of_vectors(module, op)),
        calls: Vec::new(),
    };
    for (name, number, op) in [
        ("fminf", ValType::F32, BinaryOp::F32x4PMin),
        ("fmaxf", ValType::F32, BinaryOp::F32x4PMax),
        ("fmin", ValType::F64, BinaryOp::F64x2PMin),
        ("fmax", ValType::F64, BinaryOp::F64x2PMax),
    ] {
        if let Some(old) = module.funcs.by_name(name) {
            replacer.calls.push((old, of_numbers(module, number, op)));
        }
    }
    for (_, function) in module.funcs.iter_local_mut() {
        dfs_pre_order_mut(&mut replacer, function, function.entry_block());
    }
}

/// As `minps` and `maxps`, which give `b` if either is NaN. fearless_simd leaves that case open.
fn of_vectors(module: &mut Module, op: BinaryOp) -> FunctionId {
    let [a, b] = [ValType::V128; 2].map(|it| module.locals.add(it));
    let mut builder =
        FunctionBuilder::new(&mut module.types, &[ValType::V128; 2], &[ValType::V128]);
    builder.func_body().local_get(b).local_get(a).binop(op);
    builder.finish(vec![a, b], &mut module.funcs)
}

/// As Rust's, which pass over a NaN. `op` gives `a` if either is one.
fn of_numbers(module: &mut Module, number: ValType, op: BinaryOp) -> FunctionId {
    let (splat, first, equal) = match number {
        ValType::F32 => {
            (UnaryOp::F32x4Splat, UnaryOp::F32x4ExtractLane { idx: 0 }, BinaryOp::F32Eq)
        }
        _ => (UnaryOp::F64x2Splat, UnaryOp::F64x2ExtractLane { idx: 0 }, BinaryOp::F64Eq),
    };
    let [a, b] = [number; 2].map(|it| module.locals.add(it));
    let mut builder = FunctionBuilder::new(&mut module.types, &[number; 2], &[number]);
    let mut body = builder.func_body();
    body.local_get(a).unop(splat).local_get(b).unop(splat).binop(op).unop(first);
    body.local_get(b).local_get(a).local_get(a).binop(equal).select(None);
    builder.finish(vec![a, b], &mut module.funcs)
}

struct Replacer {
    /// For the minimum, and for the maximum.
    vectors: [FunctionId; 2],
    /// Each library function, and what takes its place.
    calls: Vec<(FunctionId, FunctionId)>,
}

impl VisitorMut for Replacer {
    fn visit_instr_mut(&mut self, instr: &mut Instr, _: &mut InstrLocId) {
        let replacement = match instr {
            Instr::Binop(Binop { op: BinaryOp::F32x4Min }) => Some(self.vectors[0]),
            Instr::Binop(Binop { op: BinaryOp::F32x4Max }) => Some(self.vectors[1]),
            Instr::Call(Call { func }) => self.calls.iter().find(|it| it.0 == *func).map(|it| it.1),
            _ => None,
        };
        if let Some(func) = replacement {
            *instr = Call { func }.into();
        }
    }
}
