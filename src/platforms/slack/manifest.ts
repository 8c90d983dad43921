/** Without any of these Hilo cannot tell who reads what, or cannot answer, so it does not start. */
export const REQUIRED_SCOPES: readonly string[] = [
  "channels:history",
  "channels:read",
  "chat:write",
  "groups:history",
  "groups:read",
  "im:history",
  "im:read",
  "im:write",
  "mpim:history",
  "mpim:read",
  "users:read",
];

/** Without one of these, one feature is missing. */
export const FEATURE_SCOPES: readonly string[] = [
  "app_mentions:read",
  "commands",
  "files:read",
  "files:write",
  "reactions:write",
];

/** An app that was made from an earlier manifest lacks these, and is not at fault. Each is given with what it adds. */
export const OPTIONAL_SCOPES = {
  "reactions:read": "see who reacted to a message",
  "usergroups:read": "list and ping user groups",
} as const;

export const BOT_SCOPES: readonly string[] = [
  ...REQUIRED_SCOPES,
  ...FEATURE_SCOPES,
  ...Object.keys(OPTIONAL_SCOPES),
];

/** Slack gives it to an app that is declared as an agent. Hilo calls no method that needs it. */
export const AGENT_SCOPE = "assistant:write";

export const AGENT_OFFER =
  "`hilo manifest --agent` declares the app as an agent, which adds Slack's status, Stop button and suggested prompts. Slack lets no guest use such an app.";

export const AGENT_WARNING =
  "Slack lets no guest use an app that is declared as an agent. If guests are to ask Hilo, use the manifest without `--agent`.";

/** The prompts are the same for everyone, so they can give nothing away. */
const AGENT_VIEW = {
  agent_description: "Answers from what your team has said and decided, and takes on longer work.",
  suggested_prompts: [
    { title: "Catch me up", message: "What did I miss since yesterday?" },
    { title: "Recent decisions", message: "What has the team decided this week?" },
    { title: "Open work", message: "Which Tasks are you working on?" },
    { title: "What you can do", message: "What can you do for me?" },
  ],
};

export const ASK_SHORTCUT = "hilo_ask";

export const GROUP_EVENTS: readonly string[] = [
  "subteam_created",
  "subteam_members_changed",
  "subteam_updated",
];

/** After each of these, a conversation's readers, writers or name may differ. */
export const CONVERSATION_EVENTS: readonly string[] = [
  "channel_archive",
  "channel_deleted",
  "channel_left",
  "channel_rename",
  "channel_shared",
  "channel_unarchive",
  "channel_unshared",
  "group_archive",
  "group_deleted",
  "group_left",
  "group_rename",
  "group_unarchive",
  "member_joined_channel",
  "member_left_channel",
];

const OTHER_EVENTS = [
  "app_home_opened",
  "app_mention",
  "app_uninstalled",
  "channel_id_changed",
  "message.channels",
  "message.groups",
  "message.im",
  "message.mpim",
  "team_join",
  "tokens_revoked",
  "user_change",
];

/** The app that an admin creates in Slack. It is an agent only on request, since that shuts guests out. */
export function slackManifest(isAgent = false): object {
  const scopes = [...BOT_SCOPES];
  const events = [...CONVERSATION_EVENTS, ...GROUP_EVENTS, ...OTHER_EVENTS];
  if (isAgent) {
    scopes.push(AGENT_SCOPE);
    events.push("agent_session_stopped");
  }
  return {
    display_information: {
      name: "Hilo",
      description: "An agent that your whole team shares",
    },
    features: {
      ...(isAgent && { agent_view: AGENT_VIEW }),
      app_home: {
        home_tab_enabled: true,
        messages_tab_enabled: true,
        messages_tab_read_only_enabled: false,
      },
      bot_user: { display_name: "Hilo", always_online: true },
      shortcuts: [
        {
          name: "Ask Hilo",
          type: "message",
          callback_id: ASK_SHORTCUT,
          description: "Ask about this message",
        },
      ],
      slash_commands: [
        {
          command: "/hilo",
          description: "Approve, stop or inspect what Hilo does",
          usage_hint: "help",
          should_escape: true,
        },
      ],
    },
    oauth_config: {
      scopes: { bot: scopes.sort() },
    },
    settings: {
      event_subscriptions: { bot_events: events.sort() },
      interactivity: { is_enabled: true },
      org_deploy_enabled: false,
      socket_mode_enabled: true,
      token_rotation_enabled: false,
    },
  };
}

/** Opens Slack's "Create an app" dialog with the manifest filled in. */
export function slackCreateLink(isAgent = false): string {
  const manifest = encodeURIComponent(JSON.stringify(slackManifest(isAgent)));
  return `https://api.slack.com/apps?new_app=1&manifest_json=${manifest}`;
}
