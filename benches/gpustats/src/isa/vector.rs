//! The vector unit's arithmetic, for one lane.

use super::Alu;

/// Vulkan lets RADV flush subnormals, and it does.
fn f(bits: u32) -> f32 {
    f32::from_bits(if bits & 0x7f80_0000 == 0 { bits & 0x8000_0000 } else { bits })
}

fn bits(value: f32) -> u32 {
    f(value.to_bits()).to_bits()
}

/// The two NaNs, and then the classes from −∞ up to +∞, of a float with so many bits in each field.
fn class_of(bits: u32, exponent: u32, fraction: u32) -> u32 {
    let field = |start: u32, len: u32| bits >> start & ((1 << len) - 1);
    let is_full = field(fraction, exponent) == (1 << exponent) - 1;
    let size = match (field(fraction, exponent), field(0, fraction)) {
        (_, 1..) if is_full => return field(fraction - 1, 1),
        _ if is_full => 3,
        (0, 0) => 0,
        (0, _) => 1,
        _ => 2,
    };
    if field(fraction + exponent, 1) == 1 { 5 - size } else { 6 + size }
}

/// `name` is what follows `v_cmp_` or `v_cmpx_`.
pub fn comparison(name: &str) -> Option<Alu> {
    macro_rules! by_type {
        ($op:tt) => {
            match name.split_once('_')?.1 {
                "f32" => |a, b, _| (f(a) $op f(b)).into(),
                "i32" => |a, b, _| ((a as i32) $op (b as i32)).into(),
                "u32" => |a, b, _| (a $op b).into(),
                _ => return None,
            }
        };
    }
    Some(match name.split_once('_')?.0 {
        "eq" => by_type!(==),
        "ne" | "neq" => by_type!(!=),
        "lt" => by_type!(<),
        "le" => by_type!(<=),
        "gt" => by_type!(>),
        "ge" => by_type!(>=),
        // The compiler tests one bit of `classes` by choosing a constant of that class.
        "class" if name == "class_f16" => |a, classes, _| classes >> class_of(a, 5, 10) & 1,
        "class" if name == "class_f32" => |a, classes, _| classes >> class_of(a, 8, 23) & 1,
        "lg" => |a, b, _| (f(a) < f(b) || f(a) > f(b)).into(),
        "nlt" => |a, b, _| u32::from(f(a) < f(b)) ^ 1,
        "nle" => |a, b, _| u32::from(f(a) <= f(b)) ^ 1,
        "ngt" => |a, b, _| u32::from(f(a) > f(b)) ^ 1,
        "nge" => |a, b, _| u32::from(f(a) >= f(b)) ^ 1,
        _ => return None,
    })
}

/// `name` is what follows `v_`.
pub fn arithmetic(name: &str) -> Option<Alu> {
    const LOW_24: u32 = 0xff_ffff;
    Some(match name {
        "mov_b32" => |a, _, _| a,
        "not_b32" => |a, _, _| !a,
        "bfrev_b32" => |a, _, _| a.reverse_bits(),
        "and_b32" => |a, b, _| a & b,
        "or_b32" => |a, b, _| a | b,
        "xor_b32" => |a, b, _| a ^ b,
        "or3_b32" => |a, b, c| a | b | c,
        "xor3_b32" => |a, b, c| a ^ b ^ c,
        "and_or_b32" => |a, b, c| (a & b) | c,
        "bfi_b32" => |a, b, c| (a & b) | (!a & c),
        "bfm_b32" => |a, b, _| ((1u32 << (a & 31)) - 1).wrapping_shl(b),
        "bfe_u32" => |a, b, c| a.wrapping_shr(b) & ((1 << (c & 31)) - 1),
        "lshlrev_b32" => |a, b, _| b.wrapping_shl(a),
        "lshrrev_b32" => |a, b, _| b.wrapping_shr(a),
        "ashrrev_i32" => |a, b, _| (b as i32).wrapping_shr(a) as u32,
        "lshl_or_b32" => |a, b, c| a.wrapping_shl(b) | c,
        "lshl_add_u32" => |a, b, c| a.wrapping_shl(b).wrapping_add(c),
        "add_lshl_u32" => |a, b, c| a.wrapping_add(b).wrapping_shl(c),
        "add_nc_u32" => |a, b, _| a.wrapping_add(b),
        "add3_u32" => |a, b, c| a.wrapping_add(b).wrapping_add(c),
        "sub_nc_u32" => |a, b, _| a.wrapping_sub(b),
        "subrev_nc_u32" => |a, b, _| b.wrapping_sub(a),
        "mul_lo_u32" => |a, b, _| a.wrapping_mul(b),
        "mul_hi_u32" => |a, b, _| ((u64::from(a) * u64::from(b)) >> 32) as u32,
        "mul_u32_u24" => |a, b, _| (a & LOW_24).wrapping_mul(b & LOW_24),
        "mad_u32_u24" => |a, b, c| (a & LOW_24).wrapping_mul(b & LOW_24).wrapping_add(c),
        "mad_i32_i24" => |a, b, c| {
            let [a, b] = [a, b].map(|it| (it as i32) << 8 >> 8);
            (a.wrapping_mul(b) as u32).wrapping_add(c)
        },
        "mul_i32_i24" => |a, b, _| ((a as i32) << 8 >> 8).wrapping_mul((b as i32) << 8 >> 8) as u32,
        "min_u32" => |a, b, _| a.min(b),
        "max_u32" => |a, b, _| a.max(b),
        "med3_u32" => |a, b, c| c.clamp(a.min(b), a.max(b)),
        "xad_u32" => |a, b, c| (a ^ b).wrapping_add(c),
        "min3_u32" => |a, b, c| a.min(b).min(c),
        "max3_u32" => |a, b, c| a.max(b).max(c),
        "min_i32" => |a, b, _| (a as i32).min(b as i32) as u32,
        "max_i32" => |a, b, _| (a as i32).max(b as i32) as u32,
        "max3_i32" => |a, b, c| (a as i32).max(b as i32).max(c as i32) as u32,
        "med3_i32" => {
            |a, b, c| (c as i32).clamp((a as i32).min(b as i32), (a as i32).max(b as i32)) as u32
        }
        "bcnt_u32_b32" => |a, b, _| a.count_ones().wrapping_add(b),
        "ffbh_u32" => |a, _, _| if a == 0 { u32::MAX } else { a.leading_zeros() },
        "ffbl_b32" => |a, _, _| if a == 0 { u32::MAX } else { a.trailing_zeros() },
        "add_f32" => |a, b, _| bits(f(a) + f(b)),
        "sub_f32" => |a, b, _| bits(f(a) - f(b)),
        "subrev_f32" => |a, b, _| bits(f(b) - f(a)),
        "mul_f32" => |a, b, _| bits(f(a) * f(b)),
        "mul_legacy_f32" => {
            |a, b, _| if f(a) == 0.0 || f(b) == 0.0 { 0 } else { bits(f(a) * f(b)) }
        }
        "fma_f32" | "fmac_f32" | "fmamk_f32" | "fmaak_f32" => {
            |a, b, c| bits(f(a).mul_add(f(b), f(c)))
        }
        "min_f32" => |a, b, _| bits(f(a).min(f(b))),
        "max_f32" => |a, b, _| bits(f(a).max(f(b))),
        "min3_f32" => |a, b, c| bits(f(a).min(f(b)).min(f(c))),
        "max3_f32" => |a, b, c| bits(f(a).max(f(b)).max(f(c))),
        "med3_f32" => |a, b, c| bits(f(a).min(f(b)).max(f(a).max(f(b)).min(f(c)))),
        // The hardware is within 1 ULP of these three.
        "rcp_f32" | "rcp_iflag_f32" => |a, _, _| bits(f(a).recip()),
        "sqrt_f32" => |a, _, _| bits(f(a).sqrt()),
        "rsq_f32" => |a, _, _| bits(f64::from(f(a)).sqrt().recip() as f32),
        "ldexp_f32" => {
            |a, b, _| bits((f64::from(f(a)) * 2f64.powi((b as i32).clamp(-400, 400))) as f32)
        }
        "cvt_f32_i32" => |a, _, _| bits(a as i32 as f32),
        "cvt_f32_u32" => |a, _, _| bits(a as f32),
        "cvt_i32_f32" => |a, _, _| f(a) as i32 as u32,
        "cvt_u32_f32" => |a, _, _| f(a) as u32,
        "cvt_f32_ubyte0" => |a, _, _| bits(a.to_le_bytes()[0].into()),
        "cvt_f32_ubyte1" => |a, _, _| bits(a.to_le_bytes()[1].into()),
        "cvt_f32_ubyte2" => |a, _, _| bits(a.to_le_bytes()[2].into()),
        "cvt_f32_ubyte3" => |a, _, _| bits(a.to_le_bytes()[3].into()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_class_picks_its_own_bit_at_both_widths() {
        let halves = [0x7c01, 0x7e00, 0xfc00, 0xbc00, 0x8001, 0x8000, 0, 1, 0x3c00, 0x7c00];
        let (far, tiny, signalling) = (f32::INFINITY, 1e-40, f32::from_bits(0x7f80_0001));
        let singles = [signalling, f32::NAN, -far, -1.0, -tiny, -0.0, 0.0, tiny, 1.0, far];
        for (name, values) in [("class_f16", halves), ("class_f32", singles.map(f32::to_bits))] {
            let test = comparison(name).unwrap();
            for (class, value) in values.into_iter().enumerate() {
                assert_eq!([1 << class, !(1 << class)].map(|it| test(value, it, 0)), [1, 0]);
            }
        }
    }
}
