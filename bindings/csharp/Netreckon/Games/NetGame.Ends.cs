using System;

namespace Netreckon
{
    // The calls that serve, host, join and play. A hello is the game's own bytes, for a server that approves its clients.
    public sealed partial class NetGame<TInput>
    {
        /// <summary>Serves over UDP. With port 0 the system picks one, and with no address it listens at all of this machine's.</summary>
        public GameServer<TInput> Serve(int port, GameAccess access, string? address = null, ServerConfig? config = null)
        {
            _ = access ?? throw new ArgumentNullException(nameof(access));
            return StartServer(config, core => new TransportNetwork(access.Listen(core, address, port, transportConfig)));
        }

        /// <summary>Serves over the game's own transport, which stays the game's to close.</summary>
        public GameServer<TInput> ServeOver(IDatagramCarrier carrier, ServerConfig? config = null) =>
            StartServer(config, core => new ServerOverCarrier<TInput>(core, carrier, manifest.Mtu, (int)(config ?? new ServerConfig()).MaxClients));

        /// <summary>Begins to join a server. It blocks while a name is looked up, and the outcome comes in a later update.</summary>
        public GameClient<TInput> Join(string address, int port, GameAccess access, byte[]? hello = null, ClientConfig? config = null)
        {
            _ = access ?? throw new ArgumentNullException(nameof(access));
            return StartClient(hello, config, core => NewClient(core, new TransportNetwork(access.Connect(core, address, port, transportConfig))));
        }

        /// <summary>As <see cref="Join"/>, with a token from the game's backend, which has the server's address.</summary>
        public GameClient<TInput> JoinWithToken(byte[] token, byte[]? hello = null, ClientConfig? config = null) =>
            StartClient(hello, config, core => NewClient(core, new TransportNetwork(NetTransport.ConnectWithToken(core, token))));

        /// <summary>As <see cref="Join"/>, over the game's own transport, which stays the game's to close.</summary>
        public GameClient<TInput> JoinOver(IDatagramCarrier carrier, byte[]? hello = null, ClientConfig? config = null) =>
            StartClient(hello, config, core => NewClient(core, new ClientOverCarrier<TInput>(core, carrier, manifest.Mtu)));

        /// <summary>As <see cref="Serve"/>, with a player in the server's own process.</summary>
        public GameHost<TInput> Host(
            int port, GameAccess access, string? address = null, ServerConfig? config = null, byte[]? hello = null, ClientConfig? clientConfig = null) =>
            StartClient(hello, clientConfig, core => new GameHost<TInput>(core, Serve(port, access, address, config), types, messages, clips));

        /// <summary>As <see cref="ServeOver"/>, with a player in the server's own process.</summary>
        public GameHost<TInput> HostOver(IDatagramCarrier carrier, ServerConfig? config = null, byte[]? hello = null, ClientConfig? clientConfig = null) =>
            StartClient(hello, clientConfig, core => new GameHost<TInput>(core, ServeOver(carrier, config), types, messages, clips));

        /// <summary>Plays a recording or a clip, which stays the game's to dispose of.</summary>
        public GameViewer<TInput> Play(Recording recording, ClientConfig? config = null) =>
            StartViewer(recording ?? throw new ArgumentNullException(nameof(recording)), ownsRecording: false, config);

        /// <summary>Plays a file, which closes with the viewer.</summary>
        public GameViewer<TInput> PlayFile(string path, ClientConfig? config = null)
        {
            var recording = Recording.OpenFile(path);
            try
            {
                return StartViewer(recording, ownsRecording: true, config);
            }
            catch
            {
                recording.Dispose();
                throw;
            }
        }

        private GameViewer<TInput> StartViewer(Recording recording, bool ownsRecording, ClientConfig? config) =>
            new(recording.Play(manifest, config), recording, ownsRecording, types, messages, clips);

        /// <summary>It changes a copy, since the game may use its config again.</summary>
        private ClientConfig? WithRoomForClips(ClientConfig? config)
        {
            if (clips is null)
            {
                return config;
            }
            ClientConfig copy = config is null ? new() : new() { Raw = config.Raw };
            copy.MaxMessageBytes = Math.Max(copy.MaxMessageBytes, clips.MaxBytes);
            return copy;
        }

        private GameClient<TInput> NewClient(Client<TInput> core, GameNetwork network) => new(core, network, types, messages, clips);

        private GameServer<TInput> StartServer(ServerConfig? config, Func<Server<TInput>, GameNetwork> listen)
        {
            var core = new Server<TInput>(manifest, config);
            try
            {
                return new GameServer<TInput>(core, listen(core), types, messages, clips, config?.MissingInput == MissingInput.Wait, hasShots);
            }
            catch
            {
                core.Dispose();
                throw;
            }
        }

        private TClient StartClient<TClient>(byte[]? hello, ClientConfig? config, Func<Client<TInput>, TClient> connect) where TClient : GameClient<TInput>
        {
            var core = new Client<TInput>(manifest, WithRoomForClips(config));
            try
            {
                // Even an empty hello is set, so that a refusal is told as one.
                core.SetHello(hello);
                return connect(core);
            }
            catch
            {
                core.Dispose();
                throw;
            }
        }
    }
}
