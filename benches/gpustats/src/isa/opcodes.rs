//! What each opcode does: control flow, memory and work across lanes here, arithmetic next door.

use super::{Op, Space, scalar, vector};

pub fn opcode(name: &str) -> Option<Op> {
    let branch = |when| Op::Branch { target: 0, when };
    let starts = |start: &str| name.starts_with(start);
    let whole_words = ["_b32", "_b64", "_b96", "_b128"].iter().any(|end| name.ends_with(end));
    Some(match name {
        "s_nop" | "s_clause" | "s_inst_prefetch" | "s_setreg_b32" => Op::Nothing,
        "s_barrier" => Op::Barrier,
        "buffer_gl0_inv" | "s_code_end" => Op::Nothing,
        _ if starts("s_waitcnt") => Op::Nothing,
        "s_endpgm" => Op::End,
        "s_branch" => branch(|_, _, _| true),
        "s_cbranch_scc0" => branch(|scc, _, _| !scc),
        "s_cbranch_scc1" => branch(|scc, _, _| scc),
        "s_cbranch_execz" => branch(|_, exec, _| exec == 0),
        "s_cbranch_execnz" => branch(|_, exec, _| exec != 0),
        "s_cbranch_vccz" => branch(|_, _, vcc| vcc == 0),
        _ if starts("s_and_saveexec") => Op::SaveExec(|a, exec| a & exec),
        _ if starts("s_or_saveexec") => Op::SaveExec(|a, exec| a | exec),
        _ if starts("s_andn1_saveexec") => Op::SaveExec(|a, exec| !a & exec),
        _ if starts("s_load_dword") => Op::LoadDescriptor,
        _ if starts("s_buffer_load_dword") => Op::ScalarLoad,
        _ if starts("buffer_load_dword") => Op::Load(Space::Buffer),
        _ if starts("buffer_store_dword") => Op::Store(Space::Buffer),
        _ if starts("scratch_load_dword") => Op::Load(Space::Scratch),
        _ if starts("scratch_store_dword") => Op::Store(Space::Scratch),
        "ds_read2_b32" => Op::Load(Space::Workgroup),
        _ if starts("ds_read_b") && whole_words => Op::Load(Space::Workgroup),
        _ if starts("ds_write_b") && whole_words => Op::Store(Space::Workgroup),
        "buffer_atomic_add" => Op::Atomic(Space::Buffer, u32::wrapping_add),
        "ds_add_u32" | "ds_add_rtn_u32" => Op::Atomic(Space::Workgroup, u32::wrapping_add),
        "ds_max_u32" => Op::Atomic(Space::Workgroup, u32::max),
        "v_writelane_b32" => Op::WriteLane,
        "v_readlane_b32" => Op::ReadLane,
        "v_readfirstlane_b32" => Op::ReadFirstLane,
        "v_permlanex16_b32" => Op::PermuteRows,
        "v_cndmask_b32" => Op::Select,
        "v_swap_b32" => Op::Swap,
        "v_mbcnt_lo_u32_b32" => Op::CountBelow(0),
        "v_mbcnt_hi_u32_b32" => Op::CountBelow(32),
        "v_add_co_u32" | "v_add_co_ci_u32" => Op::Carry(|a, b, carry| a + b + carry),
        "v_sub_co_u32" | "v_sub_co_ci_u32" => Op::Carry(|a, b, carry| a.wrapping_sub(b + carry)),
        "v_subrev_co_u32" | "v_subrev_co_ci_u32" => Op::Carry(|a, b, c| b.wrapping_sub(a + c)),
        "v_lshrrev_b64" => Op::Shift64(|value, by| value >> (by & 63)),
        "v_ashrrev_i64" => Op::Shift64(|value, by| (value as i64 >> (by & 63)) as u64),
        "v_lshlrev_b64" => Op::Shift64(|value, by| value << (by & 63)),
        _ if starts("v_cmp") => Op::Compare {
            apply: vector::comparison(name.strip_prefix("v_")?.split_once('_')?.1)?,
            writes_exec: starts("v_cmpx"),
        },
        _ if starts("s_cmp_") => scalar::comparison(name.strip_prefix("s_cmp_")?)?,
        _ if starts("s_") => scalar::arithmetic(name.strip_prefix("s_")?)?,
        _ => Op::Vector {
            apply: vector::arithmetic(name.strip_prefix("v_")?)?,
            accumulates: starts("v_fmac"),
        },
    })
}
