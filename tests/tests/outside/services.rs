//! PostgreSQL, PgBouncer, nginx and certificates, each made afresh on loopback.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use catalogen_tests::eventually;
use catalogen_tests::programs::{Folder, Process, run};

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Makes the authority `ca.pem`, and `server.crt` and `server.key` for localhost, and `client.crt`
/// and `client.key` for the user `test`.
pub fn make_certificates(folder: &Folder, mut command: impl FnMut(&str) -> Command) {
    for rest in [
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=localhost -keyout server.key -out server.crt -CA ca.pem -CAkey ca.key \
         -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
        "-subj /CN=test -keyout client.key -out client.crt -CA ca.pem -CAkey ca.key \
         -addext basicConstraints=CA:FALSE",
    ] {
        let request =
            format!("req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 {rest}");
        run(command("openssl").args(request.split(' ')).current_dir(folder.path(""))).succeeded();
    }
}

pub struct Postgres {
    pub folder: Folder,
    pub url: String,
    port: u16,
}

impl Postgres {
    pub fn start(script: &str) -> Self {
        let folder = Folder::with(&[]);
        let port = free_port();
        make_writable(&folder);
        let database =
            Self { folder, port, url: format!("postgres://test@localhost:{port}/postgres") };
        let options = "--username test --auth trust --encoding UTF8 --no-sync data";
        run(database.command("initdb").args(options.split(' '))).succeeded();
        make_certificates(&database.folder, |program| database.command(program));
        database.control("start");
        database.sql(script);
        database
    }

    pub fn command(&self, program: &str) -> Command {
        unprivileged(program, &self.folder)
    }

    /// `start`, `stop` or `restart`, without a clean shutdown.
    pub fn control(&self, action: &str) {
        let options = format!(
            "-p {} -h 127.0.0.1 -k '' -F -c ssl=on -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key -c ssl_ca_file=../ca.pem",
            self.port
        );
        let arguments = [action, "-D", "data", "-l", "log", "-m", "immediate", "-o", &options];
        run(self.command("pg_ctl").args(arguments)).succeeded();
    }

    pub fn sql(&self, script: &str) -> String {
        run(Command::new("psql").args([&self.url, "-XAtc", script])).succeeded().trim().to_owned()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        run(self.command("pg_ctl").args(["stop", "-D", "data", "-m", "immediate"]));
    }
}

/// A transaction pooler.
pub struct PgBouncer {
    _process: Process,
    pub url: String,
}

impl PgBouncer {
    pub fn before(database: &Postgres, backends: usize) -> Self {
        let port = free_port();
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={} user=test\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = any\npool_mode = transaction\ndefault_pool_size = {backends}\n\
             server_round_robin = 1\nadmin_users = test\n",
            database.port
        );
        let file = format!("pgbouncer-{port}.ini");
        database.folder.write(&file, settings);
        let process = Process::start(database.command("pgbouncer").arg(file));
        eventually(|| TcpStream::connect(("127.0.0.1", port)).ok());
        Self { _process: process, url: format!("postgres://test@localhost:{port}/postgres") }
    }

    /// Closes its connections to the database, as it does every hour.
    pub fn renew(&self) {
        let console = self.url.replace("/postgres", "/pgbouncer");
        run(Command::new("psql").args([&console, "-Xc", "reconnect"])).succeeded();
    }
}

/// Servers refuse to run as root, and file permissions do not bind root.
pub fn unprivileged(program: &str, folder: &Folder) -> Command {
    let mut command = Command::new(if is_root() { "setpriv" } else { program });
    if is_root() {
        command.args(["--reuid=postgres", "--regid=postgres", "--clear-groups", program]);
    }
    command.current_dir(folder.path(""));
    command
}

/// For a program that runs [`unprivileged`].
pub fn make_writable(folder: &Folder) {
    if is_root() {
        run(Command::new("chown").args(["-R", "postgres"]).arg(folder.path(""))).succeeded();
    }
}

fn is_root() -> bool {
    run(Command::new("id").arg("-u")).succeeded().trim() == "0"
}

pub struct Nginx {
    _process: Process,
    pub folder: Folder,
    pub port: u16,
}

impl Nginx {
    /// Passes requests to `urls` in turn. `listen` may add `ssl`.
    pub fn before(urls: &[&str], listen: &str) -> Self {
        let server = |url: &&str| format!("server {};", url.split('/').nth(2).unwrap());
        let servers: String = urls.iter().map(server).collect();
        let location = "proxy_pass http://replicas; proxy_http_version 1.1; \
            proxy_set_header Host $http_host; add_header X-Replica $upstream_addr always;";
        Self::start(&format!("upstream replicas {{ {servers} }}"), listen, location)
    }

    /// Serves the files in `root`, and logs each request's status and path in `access.log`.
    pub fn over(root: &Path, listen: &str) -> Self {
        let general = "include /etc/nginx/mime.types; gzip on; log_format brief '$status $uri';";
        Self::start(general, listen, &format!("root {root:?}; access_log access.log brief;"))
    }

    fn start(general: &str, listen: &str, location: &str) -> Self {
        let port = free_port();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temporary = temporary.map(|kind| format!("{kind}_temp_path .;")).concat();
        let settings = format!(
            "daemon off; master_process off; pid pid; events {{}}
             http {{
               access_log off; {temporary} {general}
               server {{
                 listen 127.0.0.1:{port} {listen};
                 ssl_certificate server.crt; ssl_certificate_key server.key;
                 location / {{ {location} }}
               }}
             }}"
        );
        let folder = Folder::with(&[("nginx.conf", &settings)]);
        make_certificates(&folder, |program| Command::new(program));
        let mut nginx = Command::new("nginx");
        let process = Process::start(
            nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path("")),
        );
        eventually(|| TcpStream::connect(("127.0.0.1", port)).ok());
        Self { _process: process, folder, port }
    }
}
