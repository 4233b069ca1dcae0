"""The jobs. Each module starts one application with its data, and lists the jobs on it."""

from tests.bench.jobs.applications import django, gitea, jupyterlab, node_red, phpmyadmin, roundcube, wordpress
from tests.bench.jobs.job import Job

APPLICATIONS = {
    module.__name__.rpartition(".")[2]: module
    for module in (wordpress, phpmyadmin, roundcube, node_red, django, gitea, jupyterlab)
}
JOBS = {
    (name := f"{application}.{prepare.__name__}"): Job(name, module.start, prepare, hasattr(prepare, "is_held_out"))
    for application, module in APPLICATIONS.items()
    for prepare in module.JOBS
}
