//! `stats`: what the compiler says of each kernel, without running it.

use planecast::_gpustats::Recipe;

use crate::Result;
use crate::compiler::Compiler;
use crate::driver::{NEEDED_REGISTERS, WAVES};
use crate::listing::Listing;

/// Each column's title, and RADV's name for it.
const COLUMNS: [(&str, &str); 9] = [
    ("vgprs", "VGPRs"),
    ("needed", NEEDED_REGISTERS),
    ("sgprs", "Pre-Sched SGPRs"),
    ("spills", "Spilled VGPRs"),
    ("scratch", "Scratch size"),
    ("lds", "LDS size"),
    ("waves", WAVES),
    ("bytes", "Code size"),
    ("instrs", "Instructions"),
];

/// The kernels with one of `parts` in their name, or all of them if there are no parts.
pub fn matching(parts: &[String]) -> Result<Vec<Recipe>> {
    let mut recipes = Recipe::all();
    let names: Vec<_> = recipes.iter().map(|recipe| recipe.name.as_str()).collect();
    if let Some(part) = parts.iter().find(|part| !names.iter().any(|name| name.contains(*part))) {
        let names = names.join("\n  ");
        return Err(format!(
            "no kernel has `{part}` in its name; give a part of one of these:\n  {names}"
        )
        .into());
    }
    recipes.retain(|it| parts.is_empty() || parts.iter().any(|part| it.name.contains(part)));
    Ok(recipes)
}

pub fn print(compiler: &Compiler, recipes: &[Recipe]) -> Result<()> {
    let titles = COLUMNS.map(|(title, _)| format!("{title:>8}")).concat();
    println!("{}\n{:34}{titles}  node loop: instrs, loads, branches", compiler.name(), "");
    for recipe in recipes {
        let compiled = compiler.compile(recipe, false)?;
        let cells = COLUMNS.iter().map(|(_, name)| Ok(format!("{:8}", compiled.statistic(name)?)));
        let cells: String = cells.collect::<Result<_>>()?;
        let listing = Listing::new(compiled.assembly()?);
        let nodes = listing.node_loop();
        let [loads, branches] = ["buffer_load", "s_cbranch"].map(|it| listing.count(&nodes, it));
        println!("{:34}{cells}  {:17} {loads:6} {branches:9}", recipe.name, nodes.len());
    }
    Ok(())
}
