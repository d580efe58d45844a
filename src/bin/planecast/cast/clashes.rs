//! Flags that would be ignored or do harm together. They are refused before any file is read.

use std::path::Path;

use planecast::named::Spec;

use super::args::Args;
use super::question::flag;
use crate::failure::Failure;
use crate::overwrite::Outputs;
use crate::paths::{has_extension, is_stream};

/// What is asked, if the flags agree.
pub fn check(args: &Args, outputs: &Outputs) -> Result<Spec, Failure> {
    let refuse = |problem: Option<String>| problem.map_or(Ok(()), |it| Err(Failure::bad_input(it)));
    refuse(with_the_target(args).or_else(|| with_the_source(args)))?;
    let spec = args.question.spec()?;
    refuse(with_the_output(args, &spec).or_else(|| with_the_pipe(args)))?;
    inputs(args).try_for_each(|(name, path)| outputs.check_input(&flag(name), path))?;
    Ok(spec)
}

fn with_the_target(args: &Args) -> Option<String> {
    let question = &args.question;
    let source = args.segments.as_ref().and(Some("segments"));
    let source = source.or(question.about_points.as_ref().map(|it| it.0));
    let setting = question.settings.iter().map(|it| it.0).find(|&name| name != "normals");
    let setting = question.name.as_ref().and(Some("query")).or(setting);
    Some(match (&args.scene, setting.or(args.per_ray.first().and(Some("per_ray"))), source) {
        (Some(_), ..) if args.exact => {
            "--exact applies only to --plane and --planes; to check a scene, use --verify".into()
        }
        (None, _, Some(name)) => {
            format!("--{name} applies only to --scene; put the plane in a scene file")
        }
        (None, Some(name), _) => {
            format!(
                "{} applies only to --scene; drop it, or put the plane in a scene file",
                flag(name)
            )
        }
        (None, ..) if args.reading.split_objects => {
            "--split-objects applies only to --scene; drop it".into()
        }
        _ => return None,
    })
}

fn with_the_source(args: &Args) -> Option<String> {
    let (columns, question) = (&args.per_ray, &args.question);
    let repeated = columns.iter().enumerate().find(|&(at, it)| columns[..at].contains(it));
    Some(if args.origins.is_some() != args.directions.is_some() {
        "a fan needs both --origins and --directions; give the two, and no other source".into()
    } else if args.camera.is_some() && args.points.is_none() && !args.pixels {
        let source = if args.rays.is_some() { "--rays" } else { "these rays" };
        format!("--camera has no effect on {source}; use it with --points or --pixels")
    } else if let (Some((name, _)), Some(_)) = (&question.about_points, &question.name) {
        format!("--{name} is a query of its own; drop --query")
    } else if !columns.is_empty() && (args.points.is_some() || args.pixels) {
        "--per-ray applies only to --rays, --segments, --origins and a table of points; drop it"
            .into()
    } else if let Some((_, column)) = repeated {
        format!("--per-ray lists {column} twice; name each column once")
    } else if question.about_points.as_ref().is_some_and(|it| it.0 == "overlaps")
        && !question.has("radius")
    {
        "--overlaps needs --radius; give how far it reaches, or 0 for what each point is in".into()
    } else if question.has("sum") && args.origins.is_none() {
        "--sum adds up the rays of each origin of a fan; give --origins and --directions".into()
    } else if question.name.as_deref() == Some("exposure") && args.origins.is_none() {
        "--query exposure adds up the light at each origin of a fan; give --origins and --directions"
            .into()
    } else {
        return None;
    })
}

fn with_the_output(args: &Args, spec: &Spec) -> Option<String> {
    let problem = if args.wants_picture() && !args.pixels {
        "a .png output needs --pixels; write .csv or .npy instead"
    } else if args.wants_picture() && spec.has_normals {
        "--normals adds columns, which a .png has none of; drop it, or write .csv, .npy or .ply"
    } else if has_extension(&args.output, "ply") && !spec.kind.has_hits() {
        "a .ply output needs hits, which only --query nearest, --query all and --closest give; write .csv or .npy"
    } else {
        return None;
    };
    Some(problem.to_owned())
}

fn with_the_pipe(args: &Args) -> Option<String> {
    let mut piped = inputs(args).filter(|&(_, path)| is_stream(path));
    let ((first, _), (second, _)) = (piped.next()?, piped.next()?);
    Some(format!("--{first} and --{second} cannot both read standard input; put one in a file"))
}

fn inputs(args: &Args) -> impl Iterator<Item = (&'static str, &Path)> {
    let inputs = [
        ("planes", &args.planes),
        ("scene", &args.scene),
        ("rays", &args.rays),
        ("segments", &args.segments),
        ("origins", &args.origins),
        ("directions", &args.directions),
        ("points", &args.points),
        ("camera", &args.camera),
    ];
    let points = args.question.about_points.as_ref().map(|(name, path)| (*name, path.as_path()));
    inputs.into_iter().filter_map(|(name, path)| Some((name, path.as_deref()?))).chain(points)
}
