use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use super::Server;

/// The URL of a SOCKS 5 proxy that takes every host name to mean `server`.
pub fn socks_proxy(server: &Server) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("socks5h://{}", listener.local_addr().unwrap());
    let address = server.origin().rsplit('/').next().unwrap().to_owned();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let address = address.clone();
            thread::spawn(move || relay(&client, &TcpStream::connect(address)?));
        }
    });
    url
}

fn relay(mut client: &TcpStream, mut server: &TcpStream) -> io::Result<()> {
    let read = |count: usize| {
        let mut bytes = vec![0; count];
        { client }.read_exact(&mut bytes).map(|()| bytes)
    };
    let methods = read(2)?[1];
    read(methods.into())?;
    { client }.write_all(&[5, 0])?;
    let name_length = read(5)?[4];
    read(usize::from(name_length) + 2)?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    thread::scope(|scope| {
        scope.spawn(move || {
            _ = io::copy(&mut client, &mut server);
            server.shutdown(Shutdown::Both)
        });
        io::copy(&mut server, &mut client)?;
        client.shutdown(Shutdown::Both)
    })
}
