//! The flags that say what is asked, made from the library's tables of questions and settings.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use planecast::named::{Input, KINDS, Kind, SETTINGS, Spec};

use crate::failure::Failure;

pub const SOURCE: &str = "Source (one table, or pixels)";
const QUERY: &str = "Scene query";

pub struct Question {
    /// The value of `--query`.
    pub name: Option<String>,
    /// A question about points has a flag of its own, which names their table.
    pub about_points: Option<(&'static str, PathBuf)>,
    /// The settings that were given.
    pub settings: Vec<(&'static str, String)>,
}

/// As in `--t-max`.
pub fn flag(name: &str) -> String {
    format!("--{}", name.replace('_', "-"))
}

fn kinds(input: Input) -> impl Iterator<Item = &'static Kind> {
    KINDS.iter().filter(move |kind| kind.input == input)
}

impl Question {
    pub fn has(&self, setting: &str) -> bool {
        self.settings.iter().any(|&(name, _)| name == setting)
    }

    pub fn spec(&self) -> Result<Spec, Failure> {
        let name = self.about_points.as_ref().map(|it| it.0).or(self.name.as_deref());
        let mut spec = Spec::new(name.unwrap_or("nearest"))?;
        let set = self.settings.iter().try_for_each(|(name, text)| spec.set(name, text));
        match set.and_then(|()| spec.check()) {
            Err(planecast::Error::Invalid { field, problem, .. }) => {
                let spelt = |text: String, name| text.replace(&format!("`{name}`"), &flag(name));
                let problem = SETTINGS.iter().map(|it| it.name).fold(problem, spelt);
                let mut problem = problem.replace("the query ", "--query ");
                for kind in
                    kinds(Input::Positions).filter(|it| it.takes(field) && !spec.kind.takes(field))
                {
                    let (name, flag) = (kind.name, flag(kind.name));
                    problem =
                        problem.replace(&format!("--query {name}"), name).replace(name, &flag);
                }
                Err(Failure::bad_input(format!("{} {problem}", flag(field))))
            }
            other => Ok(other.map(|()| spec)?),
        }
    }
}

impl clap::Args for Question {
    fn augment_args(command: Command) -> Command {
        let tables = kinds(Input::Positions).map(|kind| {
            let help = format!("A table x,y,z of points. {}", kind.help);
            let arg = Arg::new(kind.name).long(kind.name).help(help).help_heading(SOURCE);
            arg.value_name("FILE").value_parser(value_parser!(PathBuf)).group("source")
        });
        let names = kinds(Input::Rays).chain(kinds(Input::Fan));
        let names = names.map(|kind| PossibleValue::new(kind.name).help(kind.help));
        let query = Arg::new("query").long("query").help("What is asked [default: nearest]");
        let query = query.value_name("QUERY").value_parser(PossibleValuesParser::new(names));
        let settings = SETTINGS.iter().map(|setting| {
            let arg =
                Arg::new(setting.name).long(setting.name.replace('_', "-")).help(setting.help);
            match setting.is_switch() {
                true => arg.action(ArgAction::Set).num_args(0).default_missing_value("true"),
                false => arg.value_name("VALUE").allow_hyphen_values(true),
            }
        });
        command
            .args(tables)
            .args([query].into_iter().chain(settings).map(|it| it.help_heading(QUERY)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Question {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let table = |kind: &Kind| Some((kind.name, matches.get_one(kind.name).cloned()?));
        let text = |name| matches.get_one::<String>(name).cloned();
        Ok(Self {
            name: text("query"),
            about_points: kinds(Input::Positions).find_map(table),
            settings: SETTINGS.iter().filter_map(|it| Some((it.name, text(it.name)?))).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|question| *self = question)
    }
}
