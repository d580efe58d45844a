//! Flags that would be ignored or do harm together. They are refused before any file is read.

use std::path::Path;

use super::args::Args;
use super::query::QueryKind;
use crate::failure::Failure;
use crate::overwrite::Outputs;
use crate::paths::{has_extension, is_stream};

pub fn check(args: &Args, outputs: &Outputs) -> Result<(), Failure> {
    let checks = [with_the_target, with_the_source, with_the_query, with_the_output, with_the_pipe];
    if let Some(problem) = checks.iter().find_map(|check| check(args)) {
        return Err(Failure::bad_input(problem));
    }
    inputs(args).try_for_each(|(flag, path)| outputs.check_input(flag, path))
}

/// The flags of a scene query that were given.
fn query_flags(args: &Args) -> impl Iterator<Item = &'static str> {
    let flags = [
        ("--query", args.query.is_some()),
        ("--sort", args.sort.is_some()),
        ("--t-min", args.t_min.is_some()),
        ("--t-max", args.t_max.is_some()),
        ("--mask", args.mask.is_some()),
        ("--cull-back", args.cull_back),
        ("--touching", args.touching),
        ("--max-hits", args.max_hits.is_some()),
        ("--per-shape", args.per_shape),
        ("--sum", args.sum),
        ("--per-ray", !args.per_ray.is_empty()),
    ];
    flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
}

fn with_the_target(args: &Args) -> Option<String> {
    let source = [("--segments", &args.segments), ("--inside", &args.inside)];
    let source = source.into_iter().find_map(|(flag, path)| path.as_ref().and(Some(flag)));
    Some(match (&args.scene, query_flags(args).next(), source) {
        (Some(_), ..) if args.exact => {
            "--exact applies only to --plane and --planes; to check a scene, use --verify".into()
        }
        (None, _, Some(flag)) => {
            format!("{flag} applies only to --scene; put the plane in a scene file")
        }
        (None, Some(flag), _) => {
            format!("{flag} applies only to --scene; drop it, or put the plane in a scene file")
        }
        (None, ..) if args.reading.split_objects => {
            "--split-objects applies only to --scene; drop it".into()
        }
        _ => return None,
    })
}

fn with_the_source(args: &Args) -> Option<String> {
    let columns = &args.per_ray;
    let repeated = columns.iter().enumerate().find(|&(at, it)| columns[..at].contains(it));
    let unusable = query_flags(args).find(|flag| !["--mask", "--per-ray"].contains(flag));
    let unusable = args.inside.as_ref().and(unusable);
    Some(if args.origins.is_some() != args.directions.is_some() {
        "a fan needs both --origins and --directions; give the two, and no other source".into()
    } else if args.camera.is_some() && args.points.is_none() && !args.pixels {
        let source = if args.rays.is_some() { "--rays" } else { "these rays" };
        format!("--camera has no effect on {source}; use it with --points or --pixels")
    } else if let Some(flag) = unusable {
        format!(
            "--inside is a query of its own, which only a mask or an ignore can narrow; drop {flag}"
        )
    } else if !columns.is_empty() && (args.points.is_some() || args.pixels) {
        "--per-ray applies only to --rays, --segments, --origins and --inside; drop it".into()
    } else if let Some((_, column)) = repeated {
        format!("--per-ray lists {column} twice; name each column once")
    } else if args.sum && args.origins.is_none() {
        "--sum adds up the rays of each origin of a fan; give --origins and --directions".into()
    } else {
        return None;
    })
}

fn with_the_query(args: &Args) -> Option<String> {
    let (kind, t_min, t_max) = (args.query_kind(), args.query().t_min(), args.query().t_max());
    Some(if args.max_hits.is_some() && kind != QueryKind::All {
        "--max-hits applies only to --query all".into()
    } else if args.per_shape && !matches!(kind, QueryKind::All | QueryKind::Count) {
        "--per-shape applies only to --query all and --query count".into()
    } else if args.sum && kind != QueryKind::Any {
        "--sum adds up the rays that hit anything; give it --query any".into()
    } else if t_max < t_min {
        format!("--t-max {t_max} is below --t-min {t_min}; swap them")
    } else {
        return None;
    })
}

fn with_the_output(args: &Args) -> Option<String> {
    let problem = if args.wants_picture() && !args.pixels {
        "a .png output needs --pixels; write .csv or .npy instead"
    } else if args.wants_picture() && args.normals {
        "--normals adds columns, which a .png has none of; drop it, or write .csv, .npy or .ply"
    } else if args.normals && !args.question().has_points() {
        "--normals needs hits, which only --query nearest and --query all give; drop it"
    } else if has_extension(&args.output, "ply") && !args.question().has_points() {
        "a .ply output needs hits, which only --query nearest and --query all give; write .csv or .npy"
    } else {
        return None;
    };
    Some(problem.to_owned())
}

fn with_the_pipe(args: &Args) -> Option<String> {
    let mut piped = inputs(args).filter(|&(_, path)| is_stream(path));
    let ((first, _), (second, _)) = (piped.next()?, piped.next()?);
    Some(format!("{first} and {second} cannot both read standard input; put one in a file"))
}

fn inputs(args: &Args) -> impl Iterator<Item = (&'static str, &Path)> {
    let inputs = [
        ("--planes", &args.planes),
        ("--scene", &args.scene),
        ("--rays", &args.rays),
        ("--segments", &args.segments),
        ("--origins", &args.origins),
        ("--directions", &args.directions),
        ("--inside", &args.inside),
        ("--points", &args.points),
        ("--camera", &args.camera),
    ];
    inputs.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
}
