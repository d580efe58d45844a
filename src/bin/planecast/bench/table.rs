//! The figures as text, a part at a time.

use planecast::bench::Path;

use super::machine::Machine;
use super::record::{Crossover, Line, Record, SceneFacts};

pub fn heading(machine: &Machine) -> String {
    let mut lines = vec![
        format!("planecast {}", machine.version),
        format!("CPU  {}", machine.describe_cpu()),
        format!("GPU  {}", machine.describe_gpu()),
    ];
    if let Some(adapter) = &machine.adapter {
        if !adapter.driver.is_empty() {
            lines.push(format!("     driver: {}", adapter.driver));
        }
        if adapter.software {
            lines.push("     It runs on the CPU, so its times say nothing of a GPU's.".to_owned());
        }
    }
    if let Some(reason) = &machine.no_adapter {
        lines.push(format!("     Only the CPU is timed, since there is {reason}."));
    }
    if machine.debug_build {
        lines.push("This is a debug build. Use --release for figures that mean anything.".into());
    }
    lines.join("\n")
}

/// The rows of one workload.
pub fn workload(rows: &[Line]) -> String {
    let Some(first) = rows.first() else { return String::new() };
    let facts = first.scene.map(|scene| format!(": {}", describe(&scene))).unwrap_or_default();
    let columns = |[path, rays, time, rate, share, check]: [&str; 6]| {
        format!("  {path:<14} {rays:>10} {time:>9} {rate:>8} {share:>9}  {check}")
    };
    let mut lines = vec![
        format!("\n{}{facts}", first.workload),
        columns(["path", "rays", "median", "rays/s", "of floor", "checked"]),
    ];
    for row in rows {
        let share = row.share_of_floor.map(|it| format!("{:.0}%", 100.0 * it)).unwrap_or_default();
        let (rays, time, rate) = (grouped(row.rays), time(row.seconds), rate(row.rays_per_second));
        lines.push(columns([&row.path, &rays, &time, &rate, &share, &checked(row)]));
    }
    for row in rows {
        lines.extend(row.method.iter().map(|method| format!("  Fastest {}: {method}.", row.path)));
    }
    lines.extend(latencies(rows));
    if let Some(kernel) = rows.iter().find(|row| is_of(row, Path::GpuKernel)) {
        lines.push(match kernel.clock {
            Line::TIMESTAMPS => "  Kernels were timed by the device's timestamps.".to_owned(),
            _ => "  Kernels were timed by the wall clock, submission included.".to_owned(),
        });
    }
    lines.join("\n")
}

/// The table of latencies, if the rows have any.
fn latencies(rows: &[Line]) -> Vec<String> {
    let Some(facts) = rows.iter().find_map(|row| row.service) else { return Vec::new() };
    let columns = |name: &str, [p50, p90, p99, max]: [String; 4]| {
        format!("  {name:<26} {p50:>9} {p90:>9} {p99:>9} {max:>9}")
    };
    let beside = format!("beside {} rays", grouped(facts.huge_rays));
    let named = rows.iter().filter_map(|row| Some((row.path.as_str(), row.latency?))).chain([
        ("alone", facts.lone_latency),
        ("alone, through a Caster", facts.lone_direct_latency),
        (beside.as_str(), facts.beside_huge_latency),
    ]);
    let mut lines = vec![columns("latency", ["p50", "p90", "p99", "max"].map(String::from))];
    lines.extend(named.map(|(name, it)| columns(name, [it.p50, it.p90, it.p99, it.max].map(time))));
    lines
}

/// The rows of one sweep, with each batch size on a line.
pub fn sweep(crossover: &Crossover, rows: &[Line]) -> String {
    let columns = |[rays, cpu, cpu_rate, gpu, gpu_rate, ratio]: [&str; 6]| {
        let line =
            format!("  {rays:>10} {cpu:>9} {cpu_rate:>8} {gpu:>15} {gpu_rate:>8} {ratio:>10}");
        line.trim_end().to_owned()
    };
    let mut lines = vec![
        format!("\n{}", crossover.title),
        columns(["rays", "cpu", "rays/s", "gpu-end-to-end", "rays/s", "GPU speed"]),
    ];
    for batch in rows.chunk_by(|a, b| a.rays == b.rays) {
        let figures = |row: &Line| [time(row.seconds), rate(row.rays_per_second)];
        let (cpu, gpu) = (&batch[0], batch.get(1));
        let ratio = gpu.map(|gpu| format!("{:.3}×", cpu.seconds / gpu.seconds)).unwrap_or_default();
        let ([cpu_time, cpu_rate], [gpu_time, gpu_rate]) =
            (figures(cpu), gpu.map(figures).unwrap_or_default());
        let mut line =
            columns([&grouped(cpu.rays), &cpu_time, &cpu_rate, &gpu_time, &gpu_rate, &ratio]);
        for row in batch.iter().filter(|row| !row.check.passed || row.unfinished > 0) {
            line += &format!("  {}: {}", row.path, checked(row));
        }
        lines.push(line);
    }
    lines.join("\n")
}

pub fn ending(record: &Record) -> String {
    let mut lines = vec![String::new()];
    if record.machine.adapter.is_some() {
        lines.extend(record.crossovers.iter().map(
            |Crossover { title, rays, largest_batch, .. }| match rays {
                Some(rays) => format!("{title}: the GPU leads from {} rays.", grouped(*rays)),
                None => format!("{title}: no crossover up to {} rays.", grouped(*largest_batch)),
            },
        ));
    } else if !record.crossovers.is_empty() {
        lines.push("With no adapter, there is no crossover to find.".to_owned());
    }
    let checked = grouped(record.rows.iter().map(|row| row.check.rays).sum());
    lines.push(match record.rows.iter().map(|row| row.check.wrong).sum() {
        0 => format!("{checked} results were checked, and none is wrong."),
        wrong => format!("{checked} results were checked. WRONG: {}.", grouped(wrong)),
    });
    lines.join("\n")
}

fn is_of(row: &Line, path: Path) -> bool {
    row.path == path.to_string()
}

fn describe(scene: &SceneFacts) -> String {
    let counted = |count: usize, noun: &str| {
        format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
    };
    let shapes = (scene.shapes > 1 || scene.mesh.is_none()).then(|| counted(scene.shapes, "shape"));
    let mesh = scene.mesh.map(|mesh| {
        format!(
            "{} of {:.0} bytes each",
            counted(mesh.triangles, "triangle"),
            mesh.bytes_per_triangle
        )
    });
    let built = scene.build_seconds.map(|seconds| format!("built in {}", time(seconds)));
    [shapes, mesh, built].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn checked(row: &Line) -> String {
    let mut text = if row.check.rays == row.rays { "all".into() } else { grouped(row.check.rays) };
    if !row.check.passed {
        text += &format!(", {} WRONG", grouped(row.check.wrong));
    }
    if row.unfinished > 0 {
        text += &format!("; {} redone on the CPU", grouped(row.unfinished));
    }
    text
}

/// With commas between the thousands.
pub fn grouped(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

pub fn time(seconds: f64) -> String {
    scaled(1e9 * seconds, &[" ns", " µs", " ms", " s"])
}

pub fn rate(per_second: f64) -> String {
    scaled(per_second, &["", " k", " M", " G", " T"])
}

/// Three figures, in the largest unit that keeps them above 1. Each is 1,000 of the one before.
fn scaled(value: f64, units: &[&str]) -> String {
    match units {
        [_, larger @ ..] if value >= 999.5 && !larger.is_empty() => scaled(value / 1e3, larger),
        _ => {
            let decimals = [9.995, 99.95].into_iter().filter(|&limit| value < limit).count();
            format!("{value:.decimals$}{}", units[0])
        }
    }
}
