//! The scalar unit's arithmetic. Operands of 32 bits arrive zero-extended.

use super::Op;

/// `name` is what follows `s_cmp_`.
pub fn comparison(name: &str) -> Option<Op> {
    let apply: fn(u64, u64) -> bool = match name {
        "eq_i32" | "eq_u32" | "eq_u64" => |a, b| a == b,
        "lg_i32" | "lg_u32" | "lg_u64" => |a, b| a != b,
        "lt_u32" => |a, b| a < b,
        "le_u32" => |a, b| a <= b,
        "gt_u32" => |a, b| a > b,
        "ge_u32" => |a, b| a >= b,
        "lt_i32" => |a, b| (a as i32) < b as i32,
        "ge_i32" => |a, b| a as i32 >= b as i32,
        _ => return None,
    };
    Some(Op::ScalarCompare { wide: name.ends_with("64"), apply })
}

/// `name` is what follows `s_`.
pub fn arithmetic(name: &str) -> Option<Op> {
    let wide = name.ends_with("64");
    // These set SCC if their result is not 0.
    macro_rules! logic {
        (|$a:ident, $b:ident| $value:expr) => {
            match wide {
                true => |$a, $b, _| ($value, Some($value != 0)),
                false => |$a, $b, _| ($value, Some($value as u32 != 0)),
            }
        };
    }
    let apply: fn(u64, u64, bool) -> (u64, Option<bool>) = match name
        .trim_end_matches("_b32")
        .trim_end_matches("_b64")
    {
        "mov" | "movk_i32" => |a, _, _| (a, None),
        "cselect" => |a, b, scc| (if scc { a } else { b }, None),
        "and" => logic!(|a, b| (a & b)),
        "or" => logic!(|a, b| (a | b)),
        "xor" => logic!(|a, b| (a ^ b)),
        "andn2" => logic!(|a, b| (a & !b)),
        "orn2" => logic!(|a, b| (a | !b)),
        "nand" => logic!(|a, b| !(a & b)),
        "nor" => logic!(|a, b| !(a | b)),
        "xnor" => logic!(|a, b| !(a ^ b)),
        "not" => logic!(|a, _b| !a),
        "lshl" if wide => logic!(|a, b| (a << (b & 63))),
        "lshr" if wide => logic!(|a, b| (a >> (b & 63))),
        "lshl" => logic!(|a, b| (a << (b & 31))),
        "lshr" => logic!(|a, b| (a >> (b & 31))),
        "ff1_i32" => |a, _, _| (if a == 0 { u32::MAX } else { a.trailing_zeros() }.into(), None),
        "bcnt1_i32" => |a, _, _| (a.count_ones().into(), Some(a != 0)),
        "bfe_u32" => logic!(|a, b| ((a >> (b & 31)) & ((1 << ((b >> 16) & 63)) - 1))),
        "bfm" => |a, b, _| (((1 << (a & 63)) - 1) << (b & 63), None),
        "brev" if !wide => |a, _, _| ((a as u32).reverse_bits().into(), None),
        "add_u32" | "add_i32" => |a, b, _| (a + b, Some((a + b) >> 32 != 0)),
        "lshl1_add_u32" => |a, b, _| ((a << 1) + b, Some(((a << 1) + b) >> 32 != 0)),
        "lshl2_add_u32" => |a, b, _| ((a << 2) + b, Some(((a << 2) + b) >> 32 != 0)),
        "lshl3_add_u32" => |a, b, _| ((a << 3) + b, Some(((a << 3) + b) >> 32 != 0)),
        "lshl4_add_u32" => |a, b, _| ((a << 4) + b, Some(((a << 4) + b) >> 32 != 0)),
        "addc_u32" => |a, b, c| (a + b + u64::from(c), Some((a + b + u64::from(c)) >> 32 != 0)),
        "sub_u32" | "sub_i32" => |a, b, _| (a.wrapping_sub(b), Some(b > a)),
        "mul_i32" => |a, b, _| (a * b, None),
        "mul_hi_u32" => |a, b, _| ((a * b) >> 32, None),
        "min_u32" => |a, b, _| (a.min(b), Some(a < b)),
        "max_u32" => |a, b, _| (a.max(b), Some(a > b)),
        _ => return None,
    };
    Some(Op::Scalar { wide, apply })
}
