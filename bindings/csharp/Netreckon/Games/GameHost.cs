namespace Netreckon
{
    /// <summary>A client whose Update also runs its <see cref="Server"/>. Closing either closes both. <see cref="NetGame{TInput}.Host"/> makes one.</summary>
    public sealed class GameHost<TInput> : GameClient<TInput> where TInput : unmanaged
    {
        // The transport and carriers number their clients from 1.
        internal const uint HostId = 0;

        internal GameHost(Client<TInput> core, GameServer<TInput> server, Declared<TypeDeclaration<TInput>> types, Declared<Mailbox<TInput>> messages, DeclaredClips? clips)
            : base(core, server.Network, types, messages, clips) => (Server, server.Host) = (server, this);

        /// <summary>The server, among whose peers this player has the id 0.</summary>
        public GameServer<TInput> Server { get; }

        private protected override void Exchange(in TInput input, double now)
        {
            Server.BeginUpdate(now);
            try
            {
                Network.Receive(now);
                try
                {
                    Predict(input, now);
                }
                finally
                {
                    Serve(now);
                }
            }
            finally
            {
                Server.EndUpdate();
            }
        }

        private protected override void Leave() => Server.Close();

        private void Serve(double now)
        {
            Core.Exchange(now, Server.Core, HostId);
            try
            {
                Server.RunTicks(now);
            }
            finally
            {
                Core.Exchange(now, Server.Core, HostId);
                Network.Send(now);
            }
        }
    }
}
