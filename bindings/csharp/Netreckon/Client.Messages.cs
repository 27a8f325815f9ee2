using System;
using Netreckon.Interop;

namespace Netreckon
{
    // The game's messages to the server, and the events that it gets.
    public sealed partial class Client<TInput>
    {
        private readonly EventBuffer events;

        /// <summary>Sends a message, which the server's game gets at the tick that is being predicted now, or once the client has connected.</summary>
        /// <remarks>One that fits no datagram must be reliable, sent once connected, and within <see cref="ServerConfig.MaxMessageBytes"/>.</remarks>
        public void SendMessage(uint messageType, ReadOnlySpan<byte> bytes, Delivery delivery = Delivery.Reliable) =>
            Native.ClientSendMessage(this, messageType, (uint)delivery, bytes);

        /// <summary>As <see cref="SendMessage(uint, ReadOnlySpan{byte}, Delivery)"/>, which uses channel 0. A reliable message waits only for those on its own channel.</summary>
        public void SendOnChannel(uint channel, uint messageType, ReadOnlySpan<byte> bytes, Delivery delivery = Delivery.Reliable) =>
            Native.ClientSendOnChannel(this, channel, messageType, (uint)delivery, bytes);

        /// <summary>Sends a declared message.</summary>
        public void SendMessage<TMessage>(MessageType<TMessage> type, TMessage message, Delivery delivery = Delivery.Reliable)
            where TMessage : unmanaged => SendMessage(structs.NumberOf(type), Bytes.Of(ref message), delivery);

        /// <summary>Sends a declared message on a channel.</summary>
        public void SendOnChannel<TMessage>(uint channel, MessageType<TMessage> type, TMessage message, Delivery delivery = Delivery.Reliable)
            where TMessage : unmanaged => SendOnChannel(channel, structs.NumberOf(type), Bytes.Of(ref message), delivery);

        /// <summary>Gives the progress of the large message that is going to the server on a channel, if there is one.</summary>
        public bool TryGetOutgoingTransfer(uint channel, out Transfer transfer) =>
            Native.ClientGetTransfer(this, channel, Raw.NR_DIRECTION_OUTGOING, out transfer) == Outcome.Ok;

        /// <summary>Gives the progress of the large message that is coming from the server on a channel, if there is one.</summary>
        public bool TryGetIncomingTransfer(uint channel, out Transfer transfer) =>
            Native.ClientGetTransfer(this, channel, Raw.NR_DIRECTION_INCOMING, out transfer) == Outcome.Ok;

        /// <summary>Gives up a channel's large messages of one type. <see cref="Outcome.Late"/> means that none was left to stop.</summary>
        public Outcome CancelTransfer(uint channel, uint messageType) => Native.ClientCancelTransfer(this, channel, messageType);

        /// <summary>Says that the game has loaded the level of the last <see cref="EventKind.Level"/>. <see cref="Outcome.Late"/> means that another is on its way.</summary>
        public Outcome MarkReady() => Native.ClientMarkReady(this);

        /// <summary>From now on, gives <see cref="EventKind.FieldChanged"/> when one field of a type changes, or with no field when any does.</summary>
        public void WatchField<TState>(EntityType<TState> type, string? field = null) where TState : unmanaged =>
            Native.ClientWatchField(this, structs.IndexOf(type), type.FieldIndex(field));

        /// <summary>From now on, tells of a type's changes of owner and mode, and gives its spawns their first state and its despawns a reason and their last.</summary>
        public void WatchLifecycle<TState>(EntityType<TState> type) where TState : unmanaged =>
            Native.ClientWatchLifecycle(this, structs.IndexOf(type));

        /// <summary>Gives the next event, if there is one. The bytes of a whole message are valid until the next call.</summary>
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
