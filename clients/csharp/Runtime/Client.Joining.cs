#nullable enable
using System;
using System.Threading.Tasks;

namespace Throng
{
    public unsafe partial class Client
    {
        private Task<HttpAnswer>? asking;
        private uint askingId;

        /// <summary>Makes the requests that joining needs. Replace it to use another HTTP library.</summary>
        public Func<HttpQuestion, Task<HttpAnswer>> Ask { get; set; } = Http.Ask;

        /// <summary>A secret, and a guest's only way back to their avatar. Store it once playing.</summary>
        public string Credential => Texts.Read(Native.throng_client_credential(Handle));

        public string Account => Texts.Read(Native.throng_client_account(Handle));

        /// <summary>What the world has promised, as JSON, if the join had requirements.</summary>
        public string Contract => Texts.Read(Native.throng_client_contract(Handle));

        /// <summary>The HTTP status of the last join if it failed: 401 if the world does not know the credential.</summary>
        public int JoinStatus => Native.throng_client_join_status(Handle);

        /// <summary>From 1 while it waits in the scheduler's queue, and otherwise 0.</summary>
        public int QueuePosition => (int)Native.throng_client_queue_position(Handle);

        /// <summary>Starts joining. From then on it rejoins by itself whenever it is lost.</summary>
        /// <param name="url">The world, such as "http://127.0.0.1:7777".</param>
        /// <param name="name">The player's.</param>
        /// <param name="credential">From an earlier join or from a backend, to be that player.</param>
        /// <param name="requirements">A JSON object, which asks the scheduler for a contract.</param>
        public void Join(string url, string name, string? credential = null, string? requirements = null)
        {
            fixed (byte* urlText = Texts.Encode(url), nameText = Texts.Encode(name))
            fixed (byte* credentialText = Texts.Encode(credential), requirementsText = Texts.Encode(requirements))
            {
                var options = new Native.JoinOptions
                {
                    Size = (uint)sizeof(Native.JoinOptions),
                    Url = urlText,
                    Name = nameText,
                    Credential = credentialText,
                    Requirements = requirementsText,
                };
                Native.Error error;
                if (Native.throng_client_join(Handle, &options, &error) == 0)
                    throw Failure(&error);
            }
        }

        /// <summary>Connects with a token that the game got by itself. Once lost, it needs another.</summary>
        public void Connect(string connectToken)
        {
            Native.Error error;
            fixed (byte* token = Texts.Encode(connectToken))
            {
                if (Native.throng_client_connect(Handle, token, &error) == 0)
                    throw Failure(&error);
            }
        }

        /// <summary>Says goodbye, and becomes idle. The avatar stays for the grace period.</summary>
        public void Leave() => Native.throng_client_leave(Handle);

        // The task is only polled, so it matters not on which thread it ends.
        private void ServeRequests()
        {
            if (asking != null && asking.IsCompleted)
            {
                HttpAnswer answer = asking.Status == TaskStatus.RanToCompletion ? asking.Result : default;
                _ = asking.Exception; // Seen, so that nothing reports it later.
                asking = null;
                fixed (byte* body = answer.Body)
                    Native.throng_client_answer(Handle, askingId, answer.Status, body, (UIntPtr)(answer.Body?.Length ?? 0), answer.Seconds);
            }
            Native.Request request;
            if (Native.throng_client_next_request(Handle, &request) == 0)
                return;
            askingId = request.Id;
            asking = Task.FromResult(default(HttpAnswer)); // Stands if Ask throws.
            string? json = request.Body == null ? null : Texts.Decode(request.Body);
            asking = Ask(new HttpQuestion(Texts.Decode(request.Url), json, request.TimeoutSeconds));
        }
    }
}
