using System;
using System.Collections.Generic;

namespace Netreckon.Objects
{
    /// <summary>Has every end load the server's level, and tells the server's game when a player can be given a body in it.</summary>
    internal sealed class LevelFlow<TInput> where TInput : unmanaged
    {
        private readonly GameServer<TInput>? server;
        private readonly GameClient<TInput>? client;
        private readonly Action<uint> load;
        private readonly Action<GamePeer<TInput>> welcome;
        private readonly HashSet<GamePeer<TInput>> welcomed = new();
        private int loadsRunning;
        private bool owesReady;

        /// <summary>Each call of `load` must be answered by one of <see cref="FinishLoad"/>. A host loads once for both its ends.</summary>
        internal LevelFlow(GameServer<TInput>? server, GameClient<TInput>? client, Action<uint> load, Action<GamePeer<TInput>> welcome)
        {
            (this.server, this.client, this.load, this.welcome) = (server, client, load, welcome);
            server?.OnLeave((peer, _) => welcomed.Remove(peer));
            server?.OnEvent(WelcomeAtOnce);
            client?.OnEvent(Take);
        }

        internal bool IsLoading => loadsRunning > 0;

        internal void Begin(uint level)
        {
            server!.BeginLevel(level);
            welcomed.Clear();
            Load(level);
        }

        internal void FinishLoad() => loadsRunning--;

        /// <summary>Call it once a frame. It asks who is loading, since an event that says that a peer is ready may be for the last level.</summary>
        internal void Update()
        {
            if (owesReady && !IsLoading && client!.IsConnected)
            {
                owesReady = false;
                client.Core.MarkReady();
            }
            if (server is not null)
            {
                WelcomeReady();
            }
        }

        /// <summary>A snapshot may go out before the next frame, and must have the view that the welcome sets.</summary>
        private void WelcomeAtOnce(NetEvent netEvent, ReadOnlySpan<byte> bytes)
        {
            if (netEvent.Kind is EventKind.Connected or EventKind.Ready)
            {
                WelcomeReady();
            }
        }

        private void WelcomeReady()
        {
            foreach (GamePeer<TInput> peer in server!.Peers)
            {
                if (!IsLoading && !welcomed.Contains(peer) && IsReady(peer))
                {
                    welcomed.Add(peer);
                    welcome(peer);
                }
            }
        }

        private bool IsReady(GamePeer<TInput> peer)
        {
            try
            {
                return !server!.Core.GetConnectionStats(peer.Id).Loading;
            }
            catch (NetreckonException error) when (GamePeer<TInput>.HasGone(error))
            {
                // The event that says so waits for the next tick.
                return false;
            }
        }

        private void Take(NetEvent netEvent, ReadOnlySpan<byte> bytes)
        {
            owesReady |= netEvent.Kind == EventKind.Level;
            if (netEvent.Kind == EventKind.Level && server is null)
            {
                Load(netEvent.Code);
            }
        }

        private void Load(uint level)
        {
            loadsRunning++;
            load(level);
        }
    }
}
