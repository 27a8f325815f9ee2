//! The server's end: it numbers the peers that the gate lets in, and carries their packets.

use super::ends::{FAREWELLS, UPKEEP_S, check_mtu};
use super::gate::{Entrant, Gate};
use super::header;
use super::keys::User;
use super::network::Network;
use crate::connection::Reason;
use crate::error::Result;
use crate::manifest::{ALL_CLIENTS, check_client};
use crate::server::Server;
use renetcode::{NETCODE_MAX_PAYLOAD_BYTES, NETCODE_USER_DATA_BYTES, NetcodeServer, ServerResult};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::SocketAddr;

/// The game hears of a client a tick later, and may then ask about one that has gone.
const MAX_DEPARTED: usize = 1024;

struct Peer {
    address: SocketAddr,
    /// Its id is what `renetcode` calls it.
    user: User,
    /// The packet that ended the handshake. It is sent again if the client shows that it was lost.
    confirmation: Vec<u8>,
    /// `renetcode` numbers a server's handshake packets and each connection's from 0, and the number is the cipher's
    /// nonce. These went to this peer's handshake, so its connection steps over them.
    spent: Vec<u64>,
    entered_at: f64,
    has_joined: bool,
}

impl Peer {
    /// Follows every packet that is made for the peer, with that packet's number.
    fn skip_spent(&mut self, netcode: &mut NetcodeServer, last: Option<u64>) {
        let mut next = last.map_or(0, |last| last + 1);
        while self.spent.contains(&next) && netcode.generate_payload_packet(self.user.id, &[]).is_ok() {
            next += 1;
        }
    }

    /// Sends all that the server has for it.
    fn flush(&mut self, client: u32, server: &Server, netcode: &mut NetcodeServer, network: &mut Network) -> Result {
        let mut packet = [0; NETCODE_MAX_PAYLOAD_BYTES];
        while let Some(length) = server.write_packet(network.now, client, &mut packet)? {
            if let Ok((_, datagram)) = netcode.generate_payload_packet(self.user.id, &packet[..length]) {
                let (sequence, sent) = (header::sequence(datagram), network.send(self.address, datagram));
                self.skip_spent(netcode, sequence);
                sent?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct PeerInfo {
    pub address: SocketAddr,
    pub user: User,
}

pub struct Listener {
    pub gate: Gate,
    peers: BTreeMap<u32, Peer>,
    by_address: HashMap<SocketAddr, u32>,
    departed: VecDeque<(u32, PeerInfo)>,
    first_client: u32,
    next_client: u32,
    upkeep_at: Option<f64>,
}

impl Listener {
    pub fn new(server: &Server, gate: Gate, first_client: u32) -> Result<Self> {
        check_mtu(server.manifest())?;
        check_client("first_client", first_client)?;
        ensure!(
            first_client <= u32::MAX / 2,
            InvalidArgument,
            "first_client is {first_client}, which leaves too few numbers"
        );
        let (peers, by_address, departed) = Default::default();
        Ok(Self { gate, peers, by_address, departed, first_client, next_client: first_client, upkeep_at: None })
    }

    pub fn peer_count(&self) -> usize {
        self.peers.len()
    }

    pub fn peer(&self, client: u32) -> Option<PeerInfo> {
        let present = self.peers.get(&client).map(|peer| PeerInfo { address: peer.address, user: peer.user });
        let info = present.or_else(|| self.departed.iter().rfind(|each| each.0 == client).map(|each| each.1))?;
        // Without a backend, the user is whatever the client chose.
        let nobody = User { id: 0, data: [0; NETCODE_USER_DATA_BYTES] };
        Some(if self.gate.has_tokens() { info } else { PeerInfo { user: nobody, ..info } })
    }

    pub fn receive(&mut self, server: &mut Server, network: &mut Network) -> Result {
        let elapsed_s = network.now - *self.upkeep_at.get_or_insert(network.now);
        if network.now >= self.upkeep_due(network.now) {
            self.upkeep_at = Some(network.now);
            self.gate.advance(elapsed_s);
            self.keep_alive(server, network)?;
        }
        network.receive(|network, from, arrived_at, datagram| {
            match self.by_address.get(&from) {
                Some(_) if header::is_response(datagram) => return self.confirm(network, from),
                Some(&client) => self.take(server, client, arrived_at, datagram),
                None => {
                    if let Some(entrant) = self.gate.take(network, from, datagram)? {
                        self.enter(server, network.now, from, entrant);
                        self.confirm(network, from)?;
                    }
                }
            }
            Ok(())
        })
    }

    fn confirm(&self, network: &mut Network, address: SocketAddr) -> Result {
        let peer = self.by_address.get(&address).and_then(|client| self.peers.get(client));
        peer.filter(|peer| !peer.has_joined).map_or(Ok(()), |peer| network.send(address, &peer.confirmation))
    }

    fn upkeep_due(&self, now: f64) -> f64 {
        self.upkeep_at.unwrap_or(now) + UPKEEP_S
    }

    fn enter(&mut self, server: &mut Server, now: f64, address: SocketAddr, entrant: Entrant) {
        let Entrant { user, confirmation, spent } = entrant;
        // A client with two tokens can make `renetcode` hold one user twice, and then neither can be told apart.
        if let Some((&twin, _)) = self.peers.iter().find(|(_, peer)| peer.user.id == user.id) {
            while self.gate.netcode.disconnect(user.id) != ServerResult::None {}
            return self.lose(server, twin);
        }
        // A number is not used again, so that nothing of a player who has left passes to a newcomer.
        let numbers = (self.next_client..ALL_CLIENTS).chain(self.first_client..);
        let mut free = numbers.filter(|client| !self.peers.contains_key(client) && !server.has_client(*client));
        let client = free.next().expect("there are more numbers than clients");
        self.next_client = client + 1;
        let mut peer = Peer { address, user, confirmation, spent, entered_at: now, has_joined: false };
        peer.skip_spent(&mut self.gate.netcode, Some(0));
        self.by_address.insert(address, client);
        self.peers.insert(client, peer);
    }

    fn take(&mut self, server: &mut Server, client: u32, arrived_at: f64, datagram: &mut [u8]) {
        let Some(peer) = self.peers.get_mut(&client) else { return };
        let is_keep_alive = header::is_keep_alive(datagram);
        match header::sequence(datagram).map(|_| self.gate.netcode.process_packet(peer.address, datagram)) {
            // One that the game has sent away must not come back with another hello.
            Some(ServerResult::Payload { .. }) if peer.has_joined && !server.has_client(client) => {}
            Some(ServerResult::Payload { payload, .. }) => {
                // The server counts what it refuses, and tells a peer that it turns away.
                let _ = server.receive(arrived_at, client, payload);
                peer.has_joined = peer.has_joined || server.has_client(client);
            }
            Some(ServerResult::ClientDisconnected { .. }) => self.lose(server, client),
            _ => self.gate.ignored += u64::from(!is_keep_alive),
        }
    }

    /// Forgets a peer that `renetcode` no longer has.
    fn lose(&mut self, server: &mut Server, client: u32) {
        self.remove(client);
        server.hang_up(client);
    }

    fn remove(&mut self, client: u32) -> Option<Peer> {
        let peer = self.peers.remove(&client)?;
        self.by_address.remove(&peer.address);
        if self.departed.len() == MAX_DEPARTED {
            self.departed.pop_front();
        }
        self.departed.push_back((client, PeerInfo { address: peer.address, user: peer.user }));
        Some(peer)
    }

    fn keep_alive(&mut self, server: &mut Server, network: &mut Network) -> Result {
        let mut first = 0;
        while let Some((&client, peer)) = self.peers.range_mut(first..).next() {
            first = client + 1;
            match self.gate.netcode.update_client(peer.user.id) {
                ServerResult::PacketToSend { payload, .. } => {
                    let (sequence, sent) = (header::sequence(payload), network.send(peer.address, payload));
                    peer.skip_spent(&mut self.gate.netcode, sequence);
                    sent?;
                }
                // Only a token from another library has a time-out of its own.
                ServerResult::ClientDisconnected { .. } => {
                    let _ = server.disconnect(client, Reason::TimedOut.into());
                    self.lose(server, client);
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn send(&mut self, server: &Server, network: &mut Network) -> Result {
        server.note_write(network.now);
        let mut first = 0;
        while let Some((&client, peer)) = self.peers.range_mut(first..).next() {
            first = client + 1;
            peer.flush(client, server, &mut self.gate.netcode, network)?;
            let is_late = network.now - peer.entered_at > server.settings().timeout_s;
            if (peer.has_joined || is_late) && !server.has_client(client) {
                self.dismiss(client, network)?;
            }
        }
        network.flush()
    }

    fn dismiss(&mut self, client: u32, network: &mut Network) -> Result {
        let Some(peer) = self.remove(client) else { return Ok(()) };
        match self.gate.netcode.disconnect(peer.user.id) {
            ServerResult::ClientDisconnected { payload: Some(farewell), .. } => {
                (0..FAREWELLS).try_for_each(|_| network.send(peer.address, farewell))
            }
            _ => Ok(()),
        }
    }

    /// When there is next something to do, if no datagram comes first.
    pub fn next_time(&self, server: &mut Server, now: f64) -> Result<f64> {
        // A game that asks for no ticks would never sleep, since one is always overdue.
        let tick = server.next_tick_time(now)?.filter(|_| !server.is_idle(now));
        let mut due = tick.unwrap_or(f64::INFINITY).min(self.upkeep_due(now));
        for &client in self.peers.keys() {
            due = server.next_packet_time(now, client)?.map_or(due, |packet| packet.min(due));
        }
        Ok(due)
    }

    /// Says goodbye to every peer. The server may have been destroyed first.
    pub fn close(&mut self, mut server: Option<&mut Server>, network: &mut Network) -> Result {
        while let Some(mut entry) = self.peers.first_entry() {
            let client = *entry.key();
            if let Some(server) = &mut server {
                // One that has not joined, or that the game has sent away already, is not found.
                let _ = server.disconnect(client, Reason::Closed.into());
                entry.get_mut().flush(client, server, &mut self.gate.netcode, network)?;
            }
            self.dismiss(client, network)?;
        }
        Ok(())
    }
}
