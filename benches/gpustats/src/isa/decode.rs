//! A listing's lines to instructions: their operands and modifiers.

use super::opcodes::opcode;
use super::{EXEC, Field, Instruction, M0, Op, Operand, Place, VCC};
use crate::Result;
use crate::listing::{Line, Listing};

/// One instruction for each line.
pub fn decode(listing: &Listing<'_>) -> Result<Vec<Instruction>> {
    let unknown = |text| {
        format!(
            "cannot emulate `{text}`; if the chip is RDNA 2, add it to benches/gpustats/src/isa/"
        )
    };
    let lines = listing.lines.iter();
    lines.map(|&line| instruction(line, listing).ok_or_else(|| unknown(line.text).into())).collect()
}

fn instruction(Line { text, block }: Line<'_>, listing: &Listing<'_>) -> Option<Instruction> {
    let mut words = text.split([' ', ',']).filter(|word| !word.is_empty());
    let name = words.next()?;
    let name =
        ["_e32", "_e64", "_sdwa", "_dpp"].iter().fold(name, |n, end| n.trim_end_matches(end));
    let mut it = Instruction {
        op: opcode(name)?,
        operands: Vec::new(),
        offset: 0,
        word_offsets: (name == "ds_read2_b32").then_some([0; 2]),
        scale: 1.0,
        clamp: false,
        returns: name.contains("_rtn_"),
        field: Field::WHOLE,
        text: text.into(),
        block: block.into(),
    };
    match &mut it.op {
        Op::Nothing => return Some(it),
        Op::Branch { target, .. } => *target = *listing.labels.get(words.next()?)?,
        // Its destination is not written out.
        Op::Compare { writes_exec: true, .. } => it.operands.push(operand("exec")?),
        _ => {}
    }
    while let Some(word) = words.next() {
        // The DPP patterns of a reduction across the wave.
        let lane_flip = match word {
            "quad_perm:[1" if words.by_ref().take(3).eq(["0", "3", "2]"]) => 1,
            "quad_perm:[2" if words.by_ref().take(3).eq(["3", "0", "1]"]) => 2,
            "row_half_mirror" => 7,
            "row_mirror" => 15,
            _ => 0,
        };
        if lane_flip != 0 {
            it.operands[1].lane_flip = lane_flip;
            continue;
        }
        match word.split_once(':').filter(|_| !word.contains('[')) {
            Some(("offset", value)) => it.offset = integer(value)? as u32,
            Some(("offset0", value)) => it.word_offsets.as_mut()?[0] = integer(value)? as usize,
            Some(("offset1", value)) => it.word_offsets.as_mut()?[1] = integer(value)? as usize,
            Some(("mul", value)) => it.scale = value.parse().ok()?,
            Some(("div", "2")) => it.scale = 0.5,
            Some(("dst_sel", part)) => it.field = field(part)?,
            Some(("dst_unused", "UNUSED_PAD") | ("row_mask" | "bank_mask", "0xf")) => {}
            Some(("fi" | "bound_ctrl", _)) => {}
            Some(("src0_sel", part)) => it.operands[1].field = field(part)?,
            Some(("src1_sel", part)) => it.operands[2].field = field(part)?,
            Some(_) => return None,
            None if ["offen", "dlc", "slc"].contains(&word) => {}
            None if word == "glc" => it.returns = true,
            None if word == "clamp" && name.ends_with("f32") => it.clamp = true,
            None => it.operands.push(operand(word)?),
        }
    }
    // The listing prints these 16 bits without their sign.
    if name == "s_movk_i32"
        && let Place::Constant(short) = &mut it.operands[1].place
    {
        *short = (*short as i16).into();
    }
    Some(it)
}

fn field(part: &str) -> Option<Field> {
    match part.split_once('_') {
        Some(("BYTE", index)) => Some(Field { shift: 8 * index.parse::<u32>().ok()?, mask: 0xff }),
        Some(("WORD", index)) => {
            Some(Field { shift: 16 * index.parse::<u32>().ok()?, mask: 0xffff })
        }
        _ => (part == "DWORD").then_some(Field::WHOLE),
    }
}

fn integer(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => word.parse().ok(),
    }
}

fn operand(word: &str) -> Option<Operand> {
    let constant = integer(word).or_else(|| Some(word.parse::<f32>().ok()?.to_bits().into()));
    let name = word.trim_matches(['-', '|']);
    let (place, len) = match (constant, name) {
        (Some(value), _) => (Place::Constant(value), 1),
        (_, "vcc") => (Place::Scalar(VCC), 2),
        (_, "vcc_lo") => (Place::Scalar(VCC), 1),
        (_, "vcc_hi") => (Place::Scalar(VCC + 1), 1),
        (_, "exec") => (Place::Scalar(EXEC), 2),
        (_, "exec_lo") => (Place::Scalar(EXEC), 1),
        (_, "exec_hi") => (Place::Scalar(EXEC + 1), 1),
        (_, "m0") => (Place::Scalar(M0), 1),
        (_, "null" | "off") => (Place::Constant(0), 1),
        (_, "src_scc") => (Place::Scc, 1),
        _ => {
            let range = name.get(1..)?.trim_matches(['[', ']']);
            let (first, last) = range.split_once(':').unwrap_or((range, range));
            let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
            let place = if name.starts_with('v') { Place::Vector } else { Place::Scalar };
            (place(first), last - first + 1)
        }
    };
    let negate = constant.is_none() && word.starts_with('-');
    Some(Operand { place, len, field: Field::WHOLE, abs: word.contains('|'), negate, lane_flip: 0 })
}
