//! From a process that listens to one that is ready, and the signals that stop it.

use std::io;
use std::sync::Arc;

use planecast::io::Input;
use planecast::{Mesh, Scene, Service, Transform};

use crate::app::App;
use crate::conditions::Conditions;
use crate::problem::Problem;
use crate::store::Store;

/// Why the server cannot run, with the exit status that the command line would give.
pub struct Failure {
    pub status: u8,
    pub message: String,
}

impl Failure {
    pub fn running(message: impl ToString) -> Self {
        Self { status: 1, message: message.to_string() }
    }

    pub fn bad_input(message: impl ToString) -> Self {
        Self { status: 2, message: message.to_string() }
    }
}

pub async fn get_ready(app: Arc<App>) -> Result<(), Failure> {
    let load = move || {
        let service = start_service(&app).map_err(Failure::running)?;
        load_scenes(&app, &service)?;
        match service.adapter() {
            Some(adapter) => tracing::info!("ready, with {adapter}"),
            None => tracing::info!("ready, on the CPU"),
        }
        app.ready.set(service).map_err(Failure::running)
    };
    tokio::task::spawn_blocking(load).await.map_err(Failure::running)?
}

fn start_service(app: &App) -> planecast::Result<Service> {
    let [batch_requests, batch_rays] = app.metrics.batch_sizes.clone();
    let service = (Service::builder().backend(app.flags.backend).check(app.flags.check))
        .batch_rays(app.flags.batch_rays)
        // Requests have their place in the server's own queue before they come here.
        .queue_bytes(usize::MAX)
        .on_batch(move |requests, rays| {
            // The probes of /health/ready have none.
            if rays > 0 {
                batch_requests.observe(requests as f64);
                batch_rays.observe(rays as f64);
            }
        })
        .build()?;
    if app.flags.scenes.is_empty() {
        // Kernels depend on the kinds of shape in a scene, and most scenes are of meshes.
        let (mut scene, corners) = (Scene::new(), [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        scene.add(Mesh::new(corners, [[0, 1, 2]])?.placed(Transform::IDENTITY))?;
        service.warm_up(&scene);
    }
    Ok(service)
}

fn load_scenes(app: &App, service: &Service) -> Result<(), Failure> {
    for (name, path) in &app.flags.scenes {
        let folder = path.parent().unwrap_or(path);
        let reader = Store::reader(app.store.room()).with_folder(folder);
        let refuse = |problem: Problem| Failure::bad_input(problem.detail);
        let file = reader.world(Input::file(path)).map_err(|it| refuse(app.store.refusal(it)))?;
        file.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        let stored = app.put_scene(service, (name, &file), &Conditions::default());
        if stored.map_err(refuse)?.1.is_some() {
            return Err(Failure::bad_input(format!("--scene names `{name}` twice; rename one")));
        }
    }
    Ok(())
}

/// The first signal stops the server gently, and a second one at once.
pub fn stop_on_signal(app: &App) -> io::Result<()> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) =
        (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);

    let stopping = app.stopping.clone();
    tokio::spawn(async move {
        loop {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            if stopping.is_cancelled() {
                std::process::exit(130);
            }
            tracing::info!("stopping, once the requests under way are answered");
            stopping.cancel();
        }
    });
    Ok(())
}
