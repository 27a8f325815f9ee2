using System;
using Netreckon.Interop;

namespace Netreckon
{
    // The game's messages to its clients, and the events that it gets.
    public sealed partial class Server<TInput>
    {
        private readonly EventBuffer events;

        /// <summary>Sends a message to a client or to <see cref="ClientId.All"/>, for when its drawing reaches this tick.</summary>
        /// <remarks>One that fits no datagram must be reliable, for one client, and within its <see cref="ClientConfig.MaxMessageBytes"/>.</remarks>
        public void SendMessage(uint client, uint messageType, ReadOnlySpan<byte> bytes, Delivery delivery = Delivery.Reliable) =>
            Native.ServerSendMessage(this, client, messageType, (uint)delivery, bytes);

        /// <summary>As <see cref="SendMessage(uint, uint, ReadOnlySpan{byte}, Delivery)"/>, which uses channel 0. A reliable message waits only for those on its own channel.</summary>
        public void SendOnChannel(uint client, uint channel, uint messageType, ReadOnlySpan<byte> bytes, Delivery delivery = Delivery.Reliable) =>
            Native.ServerSendOnChannel(this, client, channel, messageType, (uint)delivery, bytes);

        /// <summary>Sends a message to every client that sees an entity. Each gets it between that entity's spawn and its despawn.</summary>
        /// <remarks>It must fit a datagram, and may not be <see cref="Delivery.CaughtUp"/>.</remarks>
        public void SendToEntity(uint id, uint channel, uint messageType, ReadOnlySpan<byte> bytes, Delivery delivery = Delivery.Reliable) =>
            Native.ServerSendToEntity(this, id, channel, messageType, (uint)delivery, bytes);

        /// <summary>As <see cref="SendToEntity(uint, uint, uint, ReadOnlySpan{byte}, Delivery)"/>, to one client alone.</summary>
        public void SendToReplica(uint client, uint id, uint channel, uint messageType, ReadOnlySpan<byte> bytes, Delivery delivery = Delivery.Reliable) =>
            Native.ServerSendToReplica(this, client, id, channel, messageType, (uint)delivery, bytes);

        /// <summary>Sends a declared message to a client or to <see cref="ClientId.All"/>.</summary>
        public void SendMessage<TMessage>(uint client, MessageType<TMessage> type, TMessage message, Delivery delivery = Delivery.Reliable)
            where TMessage : unmanaged => SendMessage(client, structs.NumberOf(type), Bytes.Of(ref message), delivery);

        /// <summary>Sends a declared message on a channel.</summary>
        public void SendOnChannel<TMessage>(uint client, uint channel, MessageType<TMessage> type, TMessage message, Delivery delivery = Delivery.Reliable)
            where TMessage : unmanaged => SendOnChannel(client, channel, structs.NumberOf(type), Bytes.Of(ref message), delivery);

        /// <summary>Sends a declared message to every client that sees an entity.</summary>
        public void SendToEntity<TMessage>(uint id, uint channel, MessageType<TMessage> type, TMessage message, Delivery delivery = Delivery.Reliable)
            where TMessage : unmanaged => SendToEntity(id, channel, structs.NumberOf(type), Bytes.Of(ref message), delivery);

        /// <summary>Sends a declared message to one client, if that sees an entity.</summary>
        public void SendToReplica<TMessage>(uint client, uint id, uint channel, MessageType<TMessage> type, TMessage message, Delivery delivery = Delivery.Reliable)
            where TMessage : unmanaged => SendToReplica(client, id, channel, structs.NumberOf(type), Bytes.Of(ref message), delivery);

        /// <summary>Gives the progress of the large message that is going to a client on a channel, if there is one.</summary>
        public bool TryGetOutgoingTransfer(uint client, uint channel, out Transfer transfer) =>
            Native.ServerGetTransfer(this, client, channel, Raw.NR_DIRECTION_OUTGOING, out transfer) == Outcome.Ok;

        /// <summary>Gives the progress of the large message that is coming from a client on a channel, if there is one.</summary>
        public bool TryGetIncomingTransfer(uint client, uint channel, out Transfer transfer) =>
            Native.ServerGetTransfer(this, client, channel, Raw.NR_DIRECTION_INCOMING, out transfer) == Outcome.Ok;

        /// <summary>Gives up a channel's large messages of one type. <see cref="Outcome.Late"/> means that none was left to stop.</summary>
        public Outcome CancelTransfer(uint client, uint channel, uint messageType) => Native.ServerCancelTransfer(this, client, channel, messageType);

        /// <summary>Gives the next event, if there is one. The bytes of a whole message, or of a hello, are valid until the next call.</summary>
        public bool TryNextEvent(out NetEvent netEvent, out ReadOnlySpan<byte> bytes) => events.TryTake(this, out netEvent, out bytes);

        /// <summary>Gives the next event, if there is one, with the text of a goodbye. For other events that is empty.</summary>
        public bool TryNextEvent(out NetEvent netEvent, out ReadOnlySpan<byte> bytes, out string text)
        {
            bool found = TryNextEvent(out netEvent, out bytes);
            text = EventBuffer.TextOf(netEvent, bytes);
            return found;
        }
    }
}
